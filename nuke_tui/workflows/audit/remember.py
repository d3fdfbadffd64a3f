"""Ending an audit: comparing it with the memory, and leaving its own there."""

import asyncio
from uuid import uuid4

from nuke_tui.domain.comparison import NEW, PERSISTING, pair_up, standing
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.ledger import Labelled
from nuke_tui.domain.events.memory import FindingsGone
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.memory import Entry, PastReading, Settlement
from nuke_tui.domain.modes import Mode
from nuke_tui.domain.outcome import Outcome, Status
from nuke_tui.domain.spec import Task
from nuke_tui.domain.state import State
from nuke_tui.domain.text import MASK, digest
from nuke_tui.engine.placing import in_scope
from nuke_tui.engine.readings import Reading
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.engine.waves import agent_id
from nuke_tui.store.folders import home
from nuke_tui.store.memory import MEMORY, open_memory
from nuke_tui.workflows.audit.carrying import files_hash, where
from nuke_tui.workflows.audit.recall import Recall
from nuke_tui.workflows.audit.reuse import hasher, read_past, reading_key, settlement_key


async def remember(
    run: Run, ground: Ground, recalled: Recall, outcome: Outcome, tasks: list[Task], fresh: bool
) -> None:
    past = await read_past(run.root)
    if past.trouble:
        return
    state, plan = run.state.snapshot(), run.state.plan
    uids = await asyncio.to_thread(_uids, state, recalled, past.entries)
    held, whole = set(uids.values()), outcome.status is not Status.INCOMPLETE or not plan.models
    absent = [e for uid, e in past.entries.items() if whole and uid not in held and _looked_at(state, ground, e)]
    _compare(run, recalled, uids, past.entries, absent)

    # This run's own rounds decide. Its status may also carry that of an earlier run, for other packs.
    last = state.rounds.get(len(state.trail))
    converged = outcome.status is Status.CONVERGED or bool(last and (last.dry or 0) >= state.dry_target)
    ended = whole and (converged or len(state.trail) >= state.round_cap)
    entries = await asyncio.to_thread(_entries, state, ground, uids, past.entries, tasks, converged)
    if not whole:
        # Or the next audit would call a finding old that no finished audit has ever shown.
        entries = {uid: e.model_copy(update={"present": uid in recalled.known}) for uid, e in entries.items()}
    readings = await asyncio.to_thread(_readings, run, state, ground)
    settlement = Settlement(run=state.name, converged=converged, round_cap=state.round_cap)
    packs = {pack.id: settlement_key(plan, pack.id) for pack in plan.wave.packs if pack.id not in recalled.settled}
    # `--fresh` replaces what was known of unchanged code. The readings that counted on those findings go with them.
    retired = [e for e in absent if fresh and plan.models and e.files == files_hash(ground, e.finding)]
    paths = {path for entry in retired for path in entry.finding.paths}
    try:
        async with open_memory(home(run.root) / MEMORY, writing=True) as memory:
            await memory.entries.put({e.uid: e.model_copy(update={"present": False}) for e in absent} | entries)
            await memory.entries.drop(entry.uid for entry in retired)
            await memory.readings.drop(key for key, one in past.readings.items() if not paths.isdisjoint(one.paths))
            await memory.readings.put(readings)
            await memory.settlements.drop(packs.values())
            await memory.settlements.put(dict.fromkeys(packs.values() if ended else (), settlement))
    except NukeError as error:
        run.note(f"This audit is not remembered. {error}")


def _uids(state: State, recalled: Recall, entries: dict[str, Entry]) -> dict[str, str]:
    """For each finding's key, the entry that it continues, or a new one."""
    taken = set(recalled.carried.values())
    others = [entry.renamed(recalled.renamed) for uid, entry in entries.items() if uid not in taken]
    found = [finding for key, finding in state.findings.items() if key not in recalled.carried]
    pairs = pair_up([entry.finding for entry in others], found)
    return recalled.carried | {
        f.key: others[pairs[at]].uid if at in pairs else uuid4().hex for at, f in enumerate(found)
    }


def _looked_at(state: State, ground: Ground, entry: Entry) -> bool:
    """Whether this audit would have held the entry, were it still there."""
    plan, finding = state.plan, entry.finding
    if not plan.models and not finding.by_analyzer:
        return False
    if finding.by_analyzer and entry.where != where(plan) and not set(finding.paths) <= plan.files.keys():
        return False
    whole_file = not ground.survey.changes and finding.path in plan.files
    return entry.where == where(plan) or whole_file or in_scope(ground, finding)


def _compare(run: Run, recalled: Recall, uids: dict[str, str], entries: dict[str, Entry], absent: list[Entry]) -> None:
    known = {uid: entries[uid].finding for uid in recalled.known if uid in entries}
    stood = {uid: finding for uid, finding in known.items() if standing([finding])}
    if recalled.first:
        return
    now = run.state.findings

    def label(finding: Finding) -> str:
        before = stood.get(uids[finding.key])
        # A minor entry stops no one, so a gate must hear of it when it turns serious.
        return PERSISTING if before and (before.severity.serious or not finding.severity.serious) else NEW

    run.emit(Labelled(labels={finding.key: [label(finding)] for finding in standing(now.values())}))
    cured = [uids[key] for key, finding in now.items() if finding.verdict is Verdict.REJECTED]
    run.emit(FindingsGone(findings=[stood[uid] for uid in (*(e.uid for e in absent), *cured) if uid in stood]))


def _entries(
    state: State, ground: Ground, uids: dict[str, str], earlier: dict[str, Entry], tasks: list[Task], converged: bool
) -> dict[str, Entry]:
    task_of = {name: task for task in tasks for name in task.findings}
    code = [pack for pack in state.plan.wave.packs if pack.kind == "code"]
    packs_of: dict[str, list[str]] = {}
    for pack in code:
        for path in pack.paths:
            packs_of.setdefault(path, []).append(state.plan.pack_hashes[pack.id])

    def entry(uid: str, finding: Finding) -> Entry:
        if not state.plan.models and uid in earlier:
            # An analyzer's word must not replace a skeptic's.
            return earlier[uid].model_copy(update={"present": True})
        own = [pack for path in finding.paths for pack in packs_of.get(path, ())]
        now = Entry(
            uid=uid,
            finding=finding,
            files=files_hash(ground, finding),
            where=where(state.plan),
            packs=own or [state.plan.pack_hashes[pack.id] for pack in code],
            settled=converged or finding.round == 0,
            task=task_of.get(finding.id),
        )
        return now.after(earlier[uid]) if uid in earlier else now

    return {uid: entry(uid, state.findings[key]) for key, uid in uids.items()}


def _readings(run: Run, state: State, ground: Ground) -> dict[str, PastReading]:
    """The first wave's readings that ended in a valid report, from the model that the plan named."""
    plan, first = state.plan, state.rounds.get(1)
    if not (plan.models and first):
        return {}
    hashes, texts = ground.survey.terrain.hashes, ground.source.texts
    hash_now, model = hasher(hashes, ground.source.tree), plan.models[Mode(plan.mode).rules.auditor]
    packs = {pack.id: pack for pack in plan.wave.packs}
    # The agents that read the halves of a split pack have its agent's id, and then letters.
    readers: dict[str, list[str]] = {}
    for agent in state.agents.values():
        if agent.role == "auditor" and agent.round == 1 and agent.status == "done":
            readers.setdefault(agent.id.rstrip("abcdefghijklmnopqrstuvwxyz"), []).append(agent.id)

    def as_read(path: str) -> str:
        return hash_now(path) if path in hashes or MASK in texts[path] else digest(texts[path])

    readings = {}
    for seat in plan.wave.seats:
        for pack in (packs[name] for name in seat.packs if (seat.name, name) in first.read - first.recalled):
            agents = readers.get(agent_id(seat, pack, 1), [])
            reports = [report for agent in agents if (report := run.crew.reported(agent, Reading))]
            if reports and all(state.agents[agent].model == model for agent in agents):
                consulted = {path: as_read(path) for report in reports for path in report.consulted}
                readings[reading_key(plan, seat, pack.id)] = PastReading(paths=pack.paths, consulted=consulted)
    return readings
