"""The skeptics' batch rule."""

from collections.abc import Iterable
from itertools import groupby

from nuke_tui.domain.findings import Finding
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.record import Record

MAX_CANDIDATES = 20
MAX_FILES = 8


class Batch(Record):
    name: str
    tier: Tier
    keys: list[str]
    paths: list[str]


def fill_batches(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Batches in order of path and line. Reports on one line may be duplicates, so they stay together."""
    ordered = sorted(findings, key=lambda finding: (finding.path, finding.line))
    batches: list[list[Finding]] = []
    for _, on_one_line in groupby(ordered, key=lambda finding: (finding.path, finding.line)):
        together = list(on_one_line)
        for start in range(0, len(together), MAX_CANDIDATES):
            group = together[start : start + MAX_CANDIDATES]
            if batches and _fits(batches[-1] + group):
                batches[-1] += group
            else:
                batches.append(group)
    return batches


def _fits(batch: list[Finding]) -> bool:
    return len(batch) <= MAX_CANDIDATES and len({finding.path for finding in batch}) <= MAX_FILES
