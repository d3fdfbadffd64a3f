"""Bringing the workers' results into this run: their progress, their coverage and their findings."""

from collections.abc import Mapping

from nuke_tui.domain.duplicates import identity
from nuke_tui.domain.events.agents import AgentEnded, AgentStarted
from nuke_tui.domain.events.fixing import ReceiptIssued
from nuke_tui.domain.events.ledger import CandidatesFiled, Echo, Judged, Ruling
from nuke_tui.domain.events.rounds import PackRead, WavePlanned
from nuke_tui.domain.events.sweep import SweepState, WorkerSeen
from nuke_tui.domain.findings import Finding, Verdict, numbered
from nuke_tui.domain.state import AgentStatus
from nuke_tui.domain.sweep.pooling import Pooled, pool
from nuke_tui.domain.sweep.results import WorkerResult, standing
from nuke_tui.domain.sweep.tasks import WORKERS
from nuke_tui.engine.run import Run
from nuke_tui.workflows.worker.categories import first_lenses

Results = Mapping[int, WorkerResult]


def gather(run: Run, results: Results) -> dict[str, Pooled]:
    """The pooled findings, by their keys in the ledger. Gathering the same results again changes nothing."""
    state = run.state
    if 1 not in state.rounds:
        run.emit(WavePlanned(round=1, wave=state.plan.wave, covers_scope=True))
    for number in WORKERS:
        result = results.get(number)
        outsider = result if result and result.run != state.name else None
        if state.part(SweepState).workers.get(number) != (words := standing(result)):
            run.emit(WorkerSeen(agent=number, standing=words, reported=outsider.reported if outsider else None))
            if outsider:
                _show_outsider(run, outsider)
        if outsider:
            _count_reading(run, outsider)

    pooled = pool(results.values(), first_lenses())
    _file(run, [one.finding for one in pooled])
    keys = {identity(finding): key for key, finding in state.findings.items()}
    by_key = {keys[identity(one.finding)]: one for one in pooled}
    _take_rulings(run, {key: one.finding for key, one in by_key.items()})
    return by_key


def _show_outsider(run: Run, result: WorkerResult) -> None:
    name, status = result.worker, run.state.agents[result.worker].status if result.worker in run.state.agents else None
    if status != "running":
        run.emit(AgentStarted(id=name, role="auditor", seat=name, round=1, model="in another process"))
    if result.status != "in_progress":
        ending: AgentStatus = "done" if result.finished else "failed"
        run.emit(AgentEnded(id=name, status=ending, result=standing(result)))


def _count_reading(run: Run, result: WorkerResult) -> None:
    # Only our own workers list what they have not read yet.
    if result.finished or result.run:
        unread = set(result.unread)
        for seat, pack in run.state.rounds[1].unread():
            if seat.name == result.worker and unread.isdisjoint(pack.paths):
                run.emit(PackRead(round=1, seat=seat.name, pack=pack.id, candidates=0))


def _file(run: Run, findings: list[Finding]) -> None:
    state = run.state
    known = {identity(finding): finding for finding in state.findings.values()}
    new: list[Finding] = []
    echoes = []
    for finding in findings:
        if (earlier := known.get(identity(finding))) is None:
            key = numbered("C", state.issued["C"] + len(new) + 1)
            # A worker's word that it is fixed counts only once the fix is on the combined branch.
            decision = finding.decision if finding.decision and finding.decision.person else None
            blank = {"key": key, "id": key, "round": 1, "verdict": Verdict.UNJUDGED, "decision": decision}
            new.append(finding.model_copy(update=blank))
        elif not set(finding.authors) <= set(earlier.authors):
            echoes.append(Echo(key=earlier.key, authors=finding.authors, severity=earlier.severity))
    if new or echoes:
        run.emit(CandidatesFiled(round=1, findings=new, echoes=echoes))


def _take_rulings(run: Run, findings: Mapping[str, Finding]) -> None:
    ledger = run.state.findings
    rulings = [
        Ruling(key=key, **finding.model_dump(include={"verdict", "severity", "reason", "judge", "failed_question"}))
        for key, finding in findings.items()
        if finding.verdict is not Verdict.UNJUDGED
        and (finding.verdict, finding.severity) != (ledger[key].verdict, ledger[key].severity)
    ]
    if rulings:
        run.emit(Judged(rulings=rulings))
    for key, finding in findings.items():
        if finding.receipt and finding.receipt != ledger[key].receipt:
            run.emit(ReceiptIssued(keys=[key], receipt=finding.receipt))
