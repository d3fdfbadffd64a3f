"""Telling when two reports are the same fault."""

import hashlib
import re
from functools import lru_cache

from nuke_tui.domain.findings import Candidate

_FILLER = frozenset(
    {"a", "an", "the", "is", "are", "of", "in", "on", "to", "for", "and", "when", "with", "that", "it", "its", "by"}
)


@lru_cache(4096)
def words(title: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") or word for word in re.findall(r"\w+", title.lower())) - _FILLER


def likeness(one: str, other: str) -> float:
    """The share of their words that two titles have in common, from 0 to 1."""
    mine, theirs = words(one), words(other)
    return len(mine & theirs) / len(mine | theirs) if mine | theirs else float(one == other)


def identity(candidate: Candidate) -> tuple[str, int, frozenset[str]]:
    """Equal only for reports that are surely one fault: the same line, and the same words in any order.

    One word can be the whole difference between two faults on a line, so anything less is left to a skeptic.
    """
    return candidate.path, candidate.line, words(candidate.title) or frozenset({candidate.title})


def fingerprint(candidate: Candidate, symbol: str) -> str:
    """Holds no line number, so it survives edits around the fault."""
    parts = candidate.path, symbol, candidate.lens, " ".join(sorted(words(candidate.title)))
    return hashlib.sha1("\0".join(parts).encode(), usedforsecurity=False).hexdigest()
