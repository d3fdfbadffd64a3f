"""How a file in a diff scope differs from its base."""

from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from nuke_tui.domain.record import Record


class Hunk(NamedTuple):
    """Zero-based, half-open line ranges: `old` in the base became `new` in the file."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class Change(Record):
    status: Literal["added", "modified", "renamed", "deleted"]
    old_path: str
    hunks: list[Hunk] = []


def hunks_between(old: list[str], new: list[str]) -> list[Hunk]:
    # difflib is quadratic in lines that repeat, so it gets only what lies between the first and the last difference.
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    steps = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail]).get_opcodes()
    return [Hunk(*(head + bound for bound in bounds)) for tag, *bounds in steps if tag != "equal"]


def _shared(one: list[str], other: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
