"""Which findings matter most."""

from collections.abc import Iterable

from nuke_tui.domain.duplicates import likeness, words
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.spec import disjoint_groups

_STANDING = {Verdict.CONFIRMED: 0, Verdict.UNVERIFIED: 1, Verdict.UNJUDGED: 2, Verdict.REJECTED: 3}
_PROOF = {"reproduced": 0, "not provable here": 1, "not reproduced": 2}
_SOMEWHAT_ALIKE = 0.25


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


def by_report(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Ranked groups of the entries that no skeptic has seen, where seats said much the same of one line.

    They are only shown together. Nobody has checked that they are one fault, so each keeps its id and its words.
    """
    ordered = ranked(findings)
    return [[ordered[at] for at in group] for group in disjoint_groups(_alike(ordered))]


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Like `by_report`, and with the same claim at several places as one, so that a habit does not fill a list of ten.

    Judged reports of one cause in different words are joined earlier, by the skeptic who sees them both.
    """
    ordered = ranked(findings)
    claims = (f"{one.lens} {sorted(words(one.title)) or one.title}" for one in ordered)
    links = ([claim, *alike] for claim, alike in zip(claims, _alike(ordered), strict=True))
    return [[ordered[at] for at in group] for group in disjoint_groups(links)]


def _alike(findings: list[Finding]) -> list[list[str]]:
    """For each finding, its own key and those of the earlier ones that it may repeat."""
    links = []
    unseen: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        links.append([finding.key])
        if finding.verdict is Verdict.UNVERIFIED and finding.open and not (finding.judge or finding.by_analyzer):
            here = unseen.setdefault((finding.sites[0].place, finding.severity), [])
            # One seat's two reports of a line are two faults by its own word.
            others = (one for one in here if set(one.authors).isdisjoint(finding.authors))
            links[-1] += [one.key for one in others if likeness(one.title, finding.title) >= _SOMEWHAT_ALIKE]
            here.append(finding)
    return links
