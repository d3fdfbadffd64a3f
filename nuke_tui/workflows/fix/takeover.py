"""Taking over an earlier run's findings, and seeing what has become of their code since."""

import asyncio

from nuke_tui.domain.events.fix import FixBegan, Line
from nuke_tui.domain.events.ledger import CandidatesFiled
from nuke_tui.domain.events.run import ReconFinished, SpecWritten
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.grounding import occurrences
from nuke_tui.domain.record import Record
from nuke_tui.domain.spec import Spec
from nuke_tui.domain.text import lines_of
from nuke_tui.engine.fixing.views import commits_of, ground_at
from nuke_tui.engine.run import Run
from nuke_tui.repo.source import Source
from nuke_tui.workflows.fix.planning import read_origin
from nuke_tui.workflows.fix.request import FixRequest

_MARGIN = 4


class Takeover(Record):
    snapshot: str
    lines: dict[str, Line]
    """By key, as are the rest."""
    changed: list[str]
    unjudged: list[str]


def is_quoted_in(finding: Finding, source: Source) -> bool:
    return all(occurrences(site.quote, source.texts.get(site.path, "")) for site in finding.sites)


async def take_over(run: Run, request: FixRequest) -> Takeover:
    origin = await read_origin(run.root, request)
    commits = commits_of(run)
    head, snapshot = await asyncio.to_thread(lambda: (commits.head, commits.snapshot()))
    paths = [path for finding in origin.chosen for path in finding.paths]
    now = (await ground_at(run, snapshot, paths)).source
    committed = (await ground_at(run, head, paths)).source if head and head != snapshot else now

    def line_of(finding: Finding) -> Line:
        for site in finding.sites:
            old, new = committed.texts.get(site.path), now.texts.get(site.path)
            if new and (old is None or (occurrences(site.quote, new) and not occurrences(site.quote, old))):
                return "patch"
        return "branch" if head else "patch"

    def has_changed(finding: Finding) -> bool:
        for site in finding.sites:
            around = lines_of(origin.texts.get(site.path, ""))[max(0, site.line - 1 - _MARGIN) : site.line + _MARGIN]
            if around and not occurrences("\n".join(around), now.texts.get(site.path, "")):
                return True
        return not is_quoted_in(finding, now)

    taken = Takeover(
        snapshot=snapshot,
        lines={finding.key: line_of(finding) for finding in origin.chosen},
        changed=await asyncio.to_thread(lambda: [finding.key for finding in origin.chosen if has_changed(finding)]),
        unjudged=[finding.key for finding in origin.chosen if finding.verdict is not Verdict.CONFIRMED],
    )
    starts: dict[Line, str] = {"branch": head or snapshot, "patch": snapshot}
    # All of them, so that an entry which is confirmed now gets an id that none has had.
    findings = [finding.model_copy(update={"round": 0}) for finding in origin.state.findings.values()]
    run.emit(CandidatesFiled(round=0, findings=findings))
    run.emit(SpecWritten(spec=Spec(phases=origin.phases)))
    if origin.state.context:
        run.emit(ReconFinished(context=origin.state.context))
    chosen = {finding.key: finding.id for finding in origin.chosen}
    run.emit(FixBegan(source=origin.state.name, chosen=chosen, starts={n: starts[n] for n in taken.lines.values()}))
    return taken
