"""Blocks of logic that stand in more than one place, line for line."""

import re
from itertools import pairwise
from typing import NamedTuple

from nuke_tui.domain.findings import Candidate
from nuke_tui.domain.packs import Span, span_of
from nuke_tui.domain.text import lines_of
from nuke_tui.repo.analyzers.rules import named_rule, site_at
from nuke_tui.repo.packing import is_test
from nuke_tui.repo.symbols import language_of, without_docstrings

_WINDOW = 8
"""The fewest lines of code in a block."""
_LEAST_LOGIC = 3
_FAULT_IN_TWO, _FAULT_IN_MORE = 20, 10
"""The lines of code from which a block is a candidate, and not only a lead."""
_MAX_SITES = 12
_CODE = re.compile(r"(?!#|//|/\*|\*|--|import\b|from\b|use\b|using\b|end$)\W*\w")
_LOGIC = re.compile(r"\b(?:if|for|while|return|raise|throw|try|await|yield|switch|match|unless)\b|^[\w. ]+ :?= .*\(")


class Block(NamedTuple):
    length: int
    """In lines of code."""
    spans: list[Span]


def repeated_blocks(texts: dict[str, str]) -> list[Block]:
    """Most repeated text first. Comments, imports and indentation do not count; nor do tests, tables and signatures."""
    paths = sorted(path for path in texts if language_of(path) and not is_test(path))
    # All files' code in one row. Each ends in an entry that equals no other, so that no block runs over two.
    code: list[str] = []
    places: list[tuple[str, int]] = []
    for path in paths:
        for number, line in enumerate(map(str.strip, without_docstrings(path, texts[path]).split("\n")), 1):
            if _CODE.match(line):
                code.append(line)
                places.append((path, number))
        code.append(f"\n{path}")
        places.append((path, 0))

    first: dict[int, int] = {}
    copies: dict[int, list[int]] = {}
    for at, window in enumerate(zip(*(code[offset:] for offset in range(_WINDOW)), strict=False)):
        if (original := first.setdefault(hash(window), at)) != at:
            starts = copies.setdefault(original, [original])
            if at - starts[-1] >= _WINDOW:
                starts.append(at)

    taken = bytearray(len(code))
    lines: dict[str, list[str]] = {}
    blocks = []
    for original in sorted(copies):
        starts = [at for at in copies[original] if not any(taken[at : at + _WINDOW])]
        length = _common_length(code, starts, taken)
        if length < _WINDOW:
            continue
        for at in starts:
            taken[at : at + length] = b"\1" * length
        if len({line for line in code[starts[0] : starts[0] + length] if _LOGIC.search(line)}) >= _LEAST_LOGIC:
            ends = [(*places[at], places[at + length - 1][1]) for at in starts]
            lines |= {path: lines_of(texts[path]) for path, _, _ in ends if path not in lines}
            blocks.append(Block(length, [span_of(path, lines[path], start, end) for path, start, end in ends]))
    return sorted(blocks, key=lambda block: -block.length * (len(block.spans) - 1))


def _common_length(code: list[str], starts: list[int], taken: bytearray) -> int:
    if len(starts) < 2:
        return 0
    apart = min(later - earlier for earlier, later in pairwise(starts))
    length = 0
    while length < apart and all(
        code[at + length] == code[starts[0] + length] and not taken[at + length] for at in starts
    ):
        length += 1
    return length


def repeat_faults(blocks: list[Block], texts: dict[str, str]) -> list[Candidate]:
    rule = named_rule("repeat")
    return [
        rule.candidate(
            f"The same {length} lines of code stand in {len(spans)} places",
            [site_at(texts, span.path, span.start) for span in spans[:_MAX_SITES]],
            [f"{span.path}:{span.start}-{span.end} is one copy." for span in spans[:_MAX_SITES]],
        )
        for length, spans in blocks
        if length >= (_FAULT_IN_TWO if len(spans) == 2 else _FAULT_IN_MORE)
    ]
