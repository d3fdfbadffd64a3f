"""Beginning an audit from what earlier ones read, found and decided."""

import asyncio
from collections.abc import Iterable

from nuke_tui.domain.events.ledger import CandidatesFiled, Decided
from nuke_tui.domain.events.reserving import IdsReserved
from nuke_tui.domain.findings import Finding, Verdict, numbered
from nuke_tui.domain.memory import Dismissal, Entry, Settlement
from nuke_tui.domain.plan import Plan
from nuke_tui.domain.record import Record
from nuke_tui.domain.spec import Task
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground, analysis_of
from nuke_tui.repo.analyzers import Analysis
from nuke_tui.workflows.audit.carrying import Carrier
from nuke_tui.workflows.audit.moves import renames
from nuke_tui.workflows.audit.reuse import Past, hasher, read_past, recallable, settlement_key


class Recall(Record):
    first: bool = True
    """Whether there is no earlier audit to compare with."""
    readings: list[tuple[str, str]] = []
    settled: dict[str, Settlement] = {}
    """The packs that no round has to read, by id."""
    carried: dict[str, str] = {}
    """For the key of each finding that was taken over, its entry's uid."""
    known: list[str] = []
    """The uids of the entries that the latest audit of their place held."""
    tasks: list[Task] = []
    dismissals: list[Dismissal] = []
    renamed: dict[str, str] = {}
    """The new path of each remembered file that has one."""


async def recall(run: Run, ground: Ground, fresh: bool) -> Recall:
    """Fill the ledger with the remembered findings that the code still holds. Under `fresh`, only decisions stay."""
    if done := run.steps.get("recall", Recall):
        return done
    plan, past = run.state.plan, await read_past(run.root)
    if past.trouble:
        run.note(past.trouble)
    # A person's own decision comes after the team's, and so wins.
    dismissals = list({one.subject: one for one in (*ground.survey.dismissals, *past.dismissals.values())}.values())
    known = {uid: entry.finding for uid, entry in past.entries.items() if entry.present}
    renamed = await asyncio.to_thread(renames, ground, [*known.values(), *dismissals])
    result = Recall(
        first=not (past.entries or past.readings),
        dismissals=[one.model_copy(update={"path": renamed.get(one.path, one.path)}) for one in dismissals],
        known=list(known),
        renamed=renamed,
    )
    if plan.models and not fresh:
        result = await _take_over(run, ground, past, result)
    run.steps.put("recall", result)
    return result


async def _take_over(run: Run, ground: Ground, past: Past, recalled: Recall) -> Recall:
    plan = run.state.plan
    carrier = Carrier(plan, ground, recalled.dismissals)
    entries = list(filter(carrier.concerns, (entry.renamed(recalled.renamed) for entry in past.entries.values())))
    await ground.source.load(path for entry in entries for one in entry.versions for path in one.finding.paths)
    # Otherwise the analyzers run later, beside recon.
    analysis = await analysis_of(run, ground) if any(entry.finding.by_analyzer for entry in entries) else Analysis()
    found = await asyncio.to_thread(carrier.carry, entries, analysis)
    readings = await asyncio.to_thread(recallable, plan, past, hasher(ground.survey.terrain.hashes, ground.source.tree))

    findings = _renumbered(finding for _, finding in found)
    run.emit(CandidatesFiled(round=0, findings=findings))
    run.emit(
        IdsReserved(ids=[e.finding.id for e in entries if e.present and e.finding.verdict is not Verdict.UNJUDGED])
    )
    pairs = [(entry, finding) for (entry, _), finding in zip(found, findings, strict=True)]
    carried = {finding.key: entry.uid for entry, finding in pairs}
    update = {"readings": readings, "settled": _settled(plan, past, readings), "carried": carried}
    return recalled.model_copy(update=update | {"tasks": _tasks(pairs)})


def _settled(plan: Plan, past: Past, readings: list[tuple[str, str]]) -> dict[str, Settlement]:
    done = set(readings)
    changed = {pack for seat in plan.wave.seats for pack in seat.packs if (seat.name, pack) not in done}
    return {
        pack.id: settlement
        for pack in plan.wave.packs
        if pack.id not in changed and (settlement := past.settlements.get(settlement_key(plan, pack.id)))
        if settlement.converged or settlement.round_cap >= plan.round_cap
    }


def _tasks(carried: list[tuple[Entry, Finding]]) -> list[Task]:
    """Those whose findings are all still confirmed, under the same ids."""
    unchanged = {
        f.id: entry.task for entry, f in carried if f.id == entry.finding.id and f.verdict is Verdict.CONFIRMED
    }
    tasks: list[Task] = []
    for task in unchanged.values():
        if task and task not in tasks and all(unchanged.get(name) == task for name in task.findings):
            tasks.append(task)
    return tasks


def _renumbered(findings: Iterable[Finding]) -> list[Finding]:
    """Each keeps the id that people know it by, unless another scope's audit gave the same to a different one."""
    findings = list(findings)
    highest = max((int(name[2:]) for finding in findings for name in (finding.id, finding.was) if name), default=0)
    taken: set[str] = set()
    result = []
    for number, finding in enumerate(findings, 1):
        key, name = numbered("C", number), finding.id if finding.id != finding.key else finding.was or finding.id
        if name in taken:
            name = numbered(name[0], highest := highest + 1)
        taken.add(name)
        waiting = finding.verdict is Verdict.UNJUDGED
        was = name if waiting and not name.startswith("C") else ""
        result.append(finding.model_copy(update={"key": key, "id": key if waiting else name, "was": was}))
    return result


def apply_dismissals(run: Run, recalled: Recall) -> None:
    """Give earlier decisions to the findings that they cover, once: a person may take one back in this run."""
    by_path: dict[str, list[Finding]] = {}
    for finding in run.state.findings.values():
        by_path.setdefault(finding.path, []).append(finding)
    covered = [(one, f) for one in reversed(recalled.dismissals) for f in one.among(by_path.get(one.path, ()))]
    # A decision on this very report comes before one on a report like it, and a later before an earlier.
    for dismissal, finding in sorted(covered, key=lambda pair: pair[0].title != pair[1].title):
        if finding.key not in run.state.decided:
            run.emit(Decided(key=finding.key, decision=dismissal.decision))
