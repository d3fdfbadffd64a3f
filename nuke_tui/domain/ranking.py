"""Which findings matter most."""

from collections.abc import Iterable

from nuke_tui.domain.duplicates import words
from nuke_tui.domain.findings import Finding, Verdict

_STANDING = {Verdict.CONFIRMED: 0, Verdict.UNVERIFIED: 1, Verdict.UNJUDGED: 2, Verdict.REJECTED: 3}
_PROOF = {"reproduced": 0, "not provable here": 1, "not reproduced": 2}


def importance(finding: Finding) -> tuple[float | str, ...]:
    """A sort key: severity, then proof and verdict, then how many agents agree, then reach."""
    return (
        finding.verdict is Verdict.REJECTED,
        finding.severity.rank,
        _PROOF[finding.proof.result] if finding.proof else 1,
        _STANDING[finding.verdict],
        -len(finding.authors),
        -finding.reach,
        finding.path,
        finding.line,
    )


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=importance)


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Ranked groups of the same claim made at several places, so that one habit does not fill a list of ten.

    Reports of one cause in different words are joined earlier, by the skeptic who sees them both.
    """
    groups: dict[object, list[Finding]] = {}
    for finding in ranked(findings):
        groups.setdefault((finding.lens, words(finding.title) or finding.title), []).append(finding)
    return list(groups.values())
