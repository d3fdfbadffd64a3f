"""The collector's rules: four workers' results as one list of findings."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from nuke_tui.domain.duplicates import identity
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.record import Record
from nuke_tui.domain.sweep.results import AppliedFix, CrossEntry, FailedFix, OwnEntry, WorkerResult
from nuke_tui.domain.sweep.tasks import SECURITY

# Where skeptics disagree, the finding stays: one that rejects it must not silence one that confirmed it.
_STANDING = [Verdict.CONFIRMED, Verdict.UNVERIFIED, Verdict.UNJUDGED, Verdict.REJECTED]


class Pooled(Record):
    """One fault, however many workers reported it."""

    finding: Finding
    category: str
    ids: list[str]
    """What the workers' files call it."""
    fixes: dict[int, AppliedFix] = {}
    failures: list[FailedFix] = []
    sensitive: bool = False
    """Never to be shown in public."""


class _Report(NamedTuple):
    result: WorkerResult
    entry: OwnEntry | CrossEntry
    finding: Finding


def pool(results: Iterable[WorkerResult], lens_of: Mapping[str, str]) -> list[Pooled]:
    """In order of place, whatever the order of `results`. `lens_of` gives a category's first lens."""
    groups: dict[object, list[_Report]] = {}
    for result in sorted(results, key=lambda result: result.agent):
        entries: list[OwnEntry | CrossEntry] = [*result.findings, *result.cross_category_findings]
        for entry in (*entries, *result.rejected_findings):
            finding = entry.as_finding(result.worker, lens_of.get(entry.category, "correctness"))
            groups.setdefault(identity(finding), []).append(_Report(result, entry, finding))
    holes = holes_among(r.finding for group in groups.values() for r in group if r.entry.category == SECURITY)
    pooled = [_merged(group, holes) for group in groups.values()]
    return sorted(pooled, key=lambda one: (one.finding.path, one.finding.line, one.finding.title))


def holes_among(security_findings: Iterable[Finding]) -> set[str]:
    """Their places. Another finding's words for the same line would give a hole away just as well."""
    # One that was rejected only as a duplicate still describes a real fault.
    real = (f for f in security_findings if f.verdict is not Verdict.REJECTED or f.failed_question in (None, 2))
    return {finding.sites[0].place for finding in real}


def _merged(group: list[_Report], holes: set[str]) -> Pooled:
    best = min(group, key=lambda report: (_STANDING.index(report.finding.verdict), report.finding.severity.rank))
    reports = [best.finding, *(report.finding for report in group)]
    sites = list({site.place: site for finding in reports for site in finding.sites}.values())
    authors = sorted({author for finding in reports for author in finding.authors})
    fixed = [(r, fix) for r in group for fix in r.result.fixes_applied if fix.finding_id == r.entry.id]
    receipt = next(filter(None, (finding.receipt for finding in (*(r.finding for r, _ in fixed), *reports))), None)
    return Pooled(
        finding=best.finding.model_copy(update={"sites": sites, "authors": authors, "receipt": receipt}),
        category=best.entry.category,
        ids=[report.entry.id for report in group],
        fixes={report.result.agent: fix for report, fix in fixed},
        failures=[fix for r in group for fix in r.result.fixes_failed if fix.finding_id == r.entry.id],
        sensitive=best.finding.sites[0].place in holes or any(r.entry.category == SECURITY for r in group),
    )


def survives(before: bytes, after: bytes, delivered: bytes, merged: bytes) -> bool:
    """Whether a fix's change to one file, as far as its own worker `delivered` it, is still in the `merged` file."""
    old, new, kept, now = (
        Counter(filter(None, map(bytes.strip, text.splitlines()))) for text in (before, after, delivered, merged)
    )
    if old == new:
        # It only moved or indented lines, which counting cannot see.
        return merged == delivered
    added = all(now[line] >= min(new[line], kept[line]) for line in new - old)
    return added and all(now[line] <= max(new[line], kept[line]) for line in old - new)
