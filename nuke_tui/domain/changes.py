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
    return [Hunk(*bounds) for tag, *bounds in SequenceMatcher(None, old, new).get_opcodes() if tag != "equal"]
