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
    why_none: str
    reachable: int
    """The score once every finding that is meant to be fixed has been."""
    findings: int
    held_back_by: list[str]


def scorecard(ran: dict[str, bool], findings: Iterable[Finding], lines: int, *, has_tests: bool) -> list[Score]:
    """`ran` says of each lens whether it read all of its territory. Finding no fault in no tests earns no score."""
    standing: dict[str, list[Finding]] = {lens: [] for lens in ran}
    for finding in findings:
        if finding.verdict is not Verdict.REJECTED and finding.disposition not in _SETTLED:
            standing.setdefault(finding.lens, []).append(finding)
    scores = []
    for lens, found in standing.items():
        kept = [finding for finding in found if finding.disposition is Disposition.WONTFIX]
        idle = lens == "tests" and not (has_tests or found)
        why_none = "not run" if not ran.get(lens) else "no test file in scope" if idle else ""
        score = None if why_none else _score(found, lines)
        scores.append(Score(lens, score, why_none, _score(kept, lines), len(found), [finding.id for finding in kept]))
    return scores


def _score(findings: list[Finding], lines: int) -> int:
    worst = min((_BY_WORST[finding.severity] for finding in findings), default=5)
    pervasive = sum(finding.severity.serious for finding in findings) >= max(5, lines / 1000)
    return max(1, worst - pervasive)
