"""The skeptics' batch rule."""

from collections.abc import Iterable
from itertools import combinations, groupby

from nuke_tui.domain.duplicates import likeness
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.record import Record
from nuke_tui.domain.spec import disjoint_groups

MAX_CANDIDATES = 20
MAX_FILES = 8
_MUCH_ALIKE = 0.5


class Batch(Record):
    name: str
    tier: Tier
    keys: list[str]
    paths: list[str]


def fill_batches(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Batches in order of path and line, except that reports which may be of one fault stay together."""
    ordered = sorted(findings, key=lambda finding: (finding.path, finding.line))
    batches: list[list[Finding]] = []
    for together in (group for _, file in groupby(ordered, key=lambda f: f.path) for group in _doubtful(list(file))):
        for start in range(0, len(together), MAX_CANDIDATES):
            group = together[start : start + MAX_CANDIDATES]
            if batches and _fits(batches[-1] + group):
                batches[-1] += group
            else:
                batches.append(group)
    return batches


def _doubtful(findings: list[Finding]) -> list[list[Finding]]:
    """One file's findings, grouped with those on the same line and those that another seat worded much alike."""
    links = [[f"line {finding.line}"] for finding in findings]
    for (at, one), (later, other) in combinations(enumerate(findings), 2):
        if set(one.authors).isdisjoint(other.authors) and likeness(one.title, other.title) >= _MUCH_ALIKE:
            links[later].append(links[at][0])
    return [[findings[at] for at in group] for group in disjoint_groups(links)]


def _fits(batch: list[Finding]) -> bool:
    return len(batch) <= MAX_CANDIDATES and len({finding.path for finding in batch}) <= MAX_FILES
