"""Packs: the pieces that a scope is read in."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from nuke_tui.domain.record import Record
from nuke_tui.domain.text import digest

_REFILL_UP_TO = 8
"""Parts of up to this many packs are filled to the brim. It bounds the packs that one edit can shift."""


class Span(NamedTuple):
    """Lines `start` to `end` of a file, both included."""

    path: str
    start: int
    end: int
    size: int
    """In characters."""

    @property
    def lines(self) -> int:
        return self.end - self.start + 1


class Pack(Record):
    id: str
    spans: list[Span]
    kind: Literal["code", "outline"] = "code"
    """An outline pack holds its files' symbols, imports and duplicated blocks, and covers no line."""

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(span.path for span in self.spans))

    @property
    def lines(self) -> int:
        return sum(span.lines for span in self.spans)

    @property
    def size(self) -> int:
        return sum(span.size for span in self.spans)


def span_of(path: str, lines: Sequence[str], start: int, end: int) -> Span:
    return Span(path, start, end, sum(map(len, lines[start - 1 : end])) + end - start + 1)


def cut_span(span: Span, lines: Sequence[str], limit: int) -> list[Span]:
    """`span` in even pieces of at most `limit` characters, each starting at a symbol where one is near."""
    pieces, first = [], span.start
    before = [0, *accumulate(len(line) + 1 for line in lines[first - 1 : span.end])]
    while span.size > limit and span.lines > 1:
        share = span.size / -(-span.size // limit)
        reach = before[span.start - first] + min(limit, share * 1.15)
        near = range(span.start + 1, min(span.end + 1, first + bisect_right(before, reach)))
        border = min(near[len(near) * 3 // 4 :] or [span.start + 1], key=lambda n: _border_cost(lines, n))
        pieces.append(span_of(span.path, lines, span.start, border - 1))
        span = Span(span.path, border, span.end, span.size - pieces[-1].size)
    return [*pieces, span]


def _border_cost(lines: Sequence[str], number: int) -> tuple[bool, int, int]:
    """In any language, a symbol starts at the least indented line that follows a blank one."""
    line = lines[number - 1]
    after_blank = bool(line.strip()) and not lines[number - 2].strip()
    return not after_blank, len(line) - len(line.lstrip()), -number


def group_spans(spans: Sequence[Span], limit: int) -> list[list[Span]]:
    """Neighbouring spans in groups of at most `limit` characters, in their given order.

    The list is parted at the folder border nearest the root, and among equals at the one that a hash of the names
    picks. Borders thus depend on names more than on sizes, and an edit moves only those next to it.
    """
    size = sum(span.size for span in spans)
    if len(spans) <= 1 or size <= limit:
        return [list(spans)] if spans else []
    middle = range(max(1, len(spans) // 8), len(spans) - len(spans) // 8)
    border = min(middle, key=lambda at: (_shared_folders(spans[at - 1].path, spans[at].path), digest(spans[at].path)))
    left, right = group_spans(spans[:border], limit), group_spans(spans[border:], limit)
    if sum(span.size for span in left[-1] + right[0]) <= limit:
        left, right = left[:-1], [left[-1] + right[0], *right[1:]]
    # Each pack costs a system prompt, so tidy borders give way where filling up saves one.
    return min(left + right, _filled(spans, limit), key=len) if size <= _REFILL_UP_TO * limit else left + right


def _filled(spans: Sequence[Span], limit: int) -> list[list[Span]]:
    groups: list[list[Span]] = []
    room = -1
    for span in spans:
        if span.size > room:
            groups.append([])
            room = limit
        groups[-1].append(span)
        room -= span.size
    return groups


def _shared_folders(one: str, other: str) -> int:
    shared = 0
    for mine, theirs in zip(one.split("/"), other.split("/"), strict=False):
        if mine != theirs:
            break
        shared += 1
    return shared


def halve(pack: Pack, lines: Mapping[str, Sequence[str]]) -> list[Pack]:
    """Smaller packs that together hold the same lines, or none when it cannot be made smaller."""
    limit = pack.size * 11 // 20
    spans = pack.spans
    if pack.kind == "code":
        spans = [piece for span in spans for piece in cut_span(span, lines[span.path], limit)]
    groups = group_spans(spans, limit)
    if len(groups) < 2:
        return []
    return [Pack(id=f"{pack.id}{chr(97 + n)}", spans=group, kind=pack.kind) for n, group in enumerate(groups)]


def merge_ranges(ranges: Iterable[tuple[int, int]], gap: int = 0) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1] + gap + 1:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
