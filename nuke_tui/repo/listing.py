"""Source text as a model sees it."""

import re
from collections.abc import Iterable, Iterator

from nuke_tui.domain.changes import Change
from nuke_tui.domain.text import lines_of, one_line
from nuke_tui.repo.source import Source, aside

_MAX_REMOVED_LINES = 200


def listing(source: Source, path: str, start: int, end: int, change: Change | None = None) -> str:
    """Lines of a file in a `<file>` element.

    Only the first line, every tenth and each symbol's first are numbered: numbering all would add a quarter to the
    tokens, and grounding corrects a line that is a little off. A change's lines are marked `N+|` and `-|`.
    """
    lines = source.lines(path)
    numbered = {start, *(symbol.start for symbol in source.symbols(path))}
    old = lines_of(source.texts.get(aside("base", path), ""))
    hunks = change.hunks if change else []
    added = {number for hunk in hunks for number in range(hunk.new_start + 1, hunk.new_end + 1)}
    removed = {hunk.new_start + 1: old[hunk.old_start : hunk.old_end] for hunk in hunks}
    rows = []
    for number, line in enumerate(lines[start - 1 : end], start):
        rows += _removed(removed.get(number, []))
        mark = f"{number}+|" if number in added else f"{number}|" if number % 10 == 0 or number in numbered else ""
        rows.append(mark + line)
    if end >= len(lines):
        rows += _removed(removed.get(len(lines) + 1, []))
    about = "" if (start, end) == (1, len(lines)) else f' lines="{start}-{end} of {len(lines)}"'
    if change:
        origin = f" from {change.old_path}" if change.status == "renamed" else ""
        about += f' change="{change.status}{origin}"'
    return "\n".join([f'<file path="{path}"{about}>', *rows, "</file>"])


def _removed(lines: list[str]) -> list[str]:
    rest = len(lines) - _MAX_REMOVED_LINES
    return [f"-|{line}" for line in lines[:_MAX_REMOVED_LINES]] + ([f"-|({rest} more removed lines)"] * (rest > 0))


def signatures(source: Source, path: str, names: set[str] | None = None) -> Iterator[str]:
    """A line for each symbol down to methods, or only for those with one of `names`."""
    for symbol in source.symbols(path):
        if symbol.depth < 2 and (names is None or symbol.name.rpartition(".")[2] in names):
            yield f"{path}:{symbol.start}: {symbol.signature}"


def identifiers(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d][\w$]{2,}", text))


def call_sites(source: Source, path: str, names: set[str]) -> Iterator[str]:
    """The lines of a file that use one of `names`."""
    if not names.isdisjoint(identifiers(source.texts[path])):
        for number, line in enumerate(source.lines(path), 1):
            if not names.isdisjoint(identifiers(line)):
                yield f"{path}:{number}: {one_line(line, 160)}"


def within(rows: Iterable[str], limit: int) -> str:
    """As many rows as fit in `limit` characters, and a last one that says so when there were more."""
    kept = []
    for row in rows:
        limit -= len(row) + 1
        if limit < 0:
            kept.append("(cut here: there is more)")
            break
        kept.append(row)
    return "\n".join(kept)
