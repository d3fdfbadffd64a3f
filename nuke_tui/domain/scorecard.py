"""A score from 1 to 5 for each lens."""

from collections.abc import Iterable
from typing import NamedTuple

from nuke_tui.domain.findings import Disposition, Finding, Verdict
from nuke_tui.domain.severity import Severity

FORMULA = (
    "The worst finding that stands sets the score: critical 1, high 2, medium 3, low 4, info or none 5. "
    "It drops by one where medium or worse findings are pervasive: five or more, and at least one per KLOC."
)
_BY_WORST = {Severity.CRITICAL: 1, Severity.HIGH: 2, Severity.MEDIUM: 3, Severity.LOW: 4, Severity.INFO: 5}
_SETTLED = (Disposition.FIXED, Disposition.FALSE_POSITIVE)


class Score(NamedTuple):
    lens: str
    score: int | None
    """None when the lens did not read all of its territory."""
    reachable: int
    """The score once every finding that is meant to be fixed has been."""
    findings: int
    held_back_by: list[str]


def scorecard(ran: dict[str, bool], findings: Iterable[Finding], lines: int) -> list[Score]:
    standing: dict[str, list[Finding]] = {lens: [] for lens in ran}
    for finding in findings:
        if finding.verdict is not Verdict.REJECTED and finding.disposition not in _SETTLED:
            standing.setdefault(finding.lens, []).append(finding)
    scores = []
    for lens, found in standing.items():
        kept = [finding for finding in found if finding.disposition is Disposition.WONTFIX]
        score = _score(found, lines) if ran.get(lens) else None
        scores.append(Score(lens, score, _score(kept, lines), len(found), [finding.id for finding in kept]))
    return scores


def _score(findings: list[Finding], lines: int) -> int:
    worst = min((_BY_WORST[finding.severity] for finding in findings), default=5)
    pervasive = sum(finding.severity.serious for finding in findings) >= max(5, lines / 1000)
    return max(1, worst - pervasive)
