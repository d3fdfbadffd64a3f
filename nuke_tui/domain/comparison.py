"""Knowing a finding again in another run."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nuke_tui.domain.duplicates import likeness
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.state import State

NEW, PERSISTING = "new", "persisting"


class Comparison(NamedTuple):
    new: list[Finding]
    persisting: list[Finding]
    """As the later run has them."""
    gone: list[Finding]


def _kinship(one: Finding, other: Finding) -> float:
    """Above 0 for two reports that may be one fault, and higher the surer that is. Line numbers only break ties."""
    same_code = one.sites[0].quote.split() == other.sites[0].quote.split()
    alike = likeness(one.title, other.title)
    if one.symbol != other.symbol and not (same_code and alike > 0.8):
        return 0
    if not (alike > 0.8 or (same_code and (one.lens == other.lens or alike > 0.4))):
        return 0
    return same_code + 2 * alike + (one.symbol == other.symbol) + 0.01 / (1 + abs(one.line - other.line))


def pair_up(earlier: Sequence[Finding], later: Sequence[Finding]) -> dict[int, int]:
    """For each position in `later` whose finding was there before, its position in `earlier`. None is used twice."""
    by_path: dict[str, list[int]] = {}
    for at, finding in enumerate(earlier):
        by_path.setdefault(finding.path, []).append(at)
    candidates = [
        (-kinship, now, then)
        for now, finding in enumerate(later)
        for then in by_path.get(finding.path, ())
        if (kinship := _kinship(earlier[then], finding))
    ]
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for _, now, then in sorted(candidates):
        if now not in pairs and then not in taken:
            pairs[now] = then
            taken.add(then)
    return pairs


def standing(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.verdict is not Verdict.REJECTED]


def compare(old: State, new: State) -> Comparison:
    """Of the findings that were not rejected. One in a file that the later run did not look at is not gone."""
    before, after = standing(old.findings.values()), standing(new.findings.values())
    pairs = pair_up(before, after)
    kept, same_scope = set(pairs.values()), old.plan.scope == new.plan.scope
    return Comparison(
        new=[finding for at, finding in enumerate(after) if at not in pairs],
        persisting=[finding for at, finding in enumerate(after) if at in pairs],
        gone=[f for at, f in enumerate(before) if at not in kept and (same_scope or f.path in new.plan.files)],
    )
