"""From reports to the ledger: duplicates are merged, and the rest are numbered."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from nuke_tui.domain.duplicates import identity
from nuke_tui.domain.events.ledger import CandidatesFiled, Echo
from nuke_tui.domain.findings import Candidate, Finding, numbered
from nuke_tui.engine.placing import in_scope, placement
from nuke_tui.engine.readings import Reading
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.repo.analyzers import Analysis


class Filing(NamedTuple):
    id: str
    """Names the report, so that a resumed run files it once."""
    author: str
    reading: Reading
    by_analyzer: bool = False


def analyzer_filings(analysis: Analysis, ground: Ground) -> list[Filing]:
    """What the analyzers found in the lines in scope."""
    return [
        Filing(tool, tool, Reading(candidates=[one for one in found if in_scope(ground, one)]), by_analyzer=True)
        for tool, found in analysis.candidates.items()
    ]


async def file_reports(run: Run, ground: Ground, number: int, filings: Sequence[Filing]) -> None:
    state = run.state
    filings = sorted((one for one in filings if one.id not in state.rounds[number].filed), key=lambda one: one.id)
    if not filings:
        return
    reports: dict[object, list[tuple[str, Candidate]]] = {}
    for filing in filings:
        for candidate in filing.reading.candidates:
            reports.setdefault(identity(candidate), []).append((filing.author, candidate))
    worst = {same: min((c for _, c in group), key=lambda c: c.severity.rank) for same, group in reports.items()}
    analyzers = {filing.author for filing in filings if filing.by_analyzer}
    placed = await asyncio.to_thread(lambda: {same: placement(ground, c) for same, c in worst.items()})

    known: dict[object, str] = {identity(finding): key for key, finding in state.findings.items()}
    findings: list[Finding] = []
    echoes = []
    for same, candidate in sorted(worst.items(), key=lambda entry: (entry[1].path, entry[1].line, entry[1].title)):
        authors = list(dict.fromkeys(author for author, _ in reports[same]))
        if same in known:
            echoes.append(Echo(key=known[same], authors=authors, severity=candidate.severity))
            continue
        key = numbered("C", state.issued["C"] + len(findings) + 1)
        sites = list(
            {site.place: site for one in (candidate, *(c for _, c in reports[same])) for site in one.sites}.values()
        )
        findings.append(
            Finding(
                **dict(candidate) | {"sites": sites} | placed[same],
                key=key,
                id=key,
                round=number,
                authors=authors,
                by_analyzer=not analyzers.isdisjoint(authors),
            )
        )
    run.emit(
        CandidatesFiled(
            round=number,
            findings=findings,
            reports=[filing.id for filing in filings],
            echoes=echoes,
            duplicates=sum(map(len, reports.values())) - len(findings),
            invalid=[f"{filing.id}: {fault}" for filing in filings for fault in filing.reading.invalid],
        )
    )
