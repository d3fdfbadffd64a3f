"""Which findings matter most."""

from collections.abc import Iterable

from nuke_tui.domain.findings import Finding, Verdict

_STANDING = {Verdict.CONFIRMED: 0, Verdict.UNVERIFIED: 1, Verdict.UNJUDGED: 2, Verdict.REJECTED: 3}


def importance(finding: Finding) -> tuple[int | str, ...]:
    """A sort key that puts the most important first."""
    return (
        finding.verdict is Verdict.REJECTED,
        finding.severity.rank,
        _STANDING[finding.verdict],
        -len(finding.authors),
        finding.path,
        finding.line,
    )


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=importance)
