"""Ending an audit: leaving its readings, findings and status in the memory."""

import asyncio
from dataclasses import dataclass

from nuke_tui.domain.comparison import NEW
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.ledger import Labelled
from nuke_tui.domain.events.memory import FindingsGone
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.memory import Entry, PastReading, Settlement
from nuke_tui.domain.modes import Mode
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.spec import Task
from nuke_tui.domain.state import State
from nuke_tui.domain.status import Status
from nuke_tui.domain.text import MASK, digest
from nuke_tui.engine.home_files import is_own
from nuke_tui.engine.placing import in_scope
from nuke_tui.engine.readings import Reading
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.engine.waves import agent_id
from nuke_tui.store.folders import home
from nuke_tui.store.memory import MEMORY, Memory, open_memory
from nuke_tui.workflows.audit.carrying import files_hash, where
from nuke_tui.workflows.audit.recall import Recall
from nuke_tui.workflows.audit.reuse import hasher, reading_key, settlement_key
from nuke_tui.workflows.audit.succession import Succession, succession


@dataclass
class _Ending:
    whole: bool
    converged: bool

    @classmethod
    def of(cls, state: State, outcome: Outcome) -> "_Ending":
        """This run's own rounds decide. Its status may also carry that of an earlier run, for other packs."""
        last = state.rounds.get(len(state.trail))
        return cls(
            whole=outcome.status is not Status.INCOMPLETE or not state.plan.models,
            converged=outcome.status is Status.CONVERGED or bool(last and (last.dry or 0) >= state.dry_target),
        )


async def remember(
    run: Run, ground: Ground, recalled: Recall, outcome: Outcome, tasks: list[Task], fresh: bool
) -> None:
    if not await asyncio.to_thread(is_own, run.root, MEMORY):
        return
    state = run.state.snapshot()
    ending, readings = _Ending.of(state, outcome), await asyncio.to_thread(_readings, run, state, ground)
    try:
        # Read under the lock too, or two audits that end together would each enter the same finding as new.
        async with open_memory(home(run.root) / MEMORY, writing=True) as memory:
            earlier = await memory.entries.all()
            after = await asyncio.to_thread(succession, state, ground, recalled, earlier, ending.whole)
            entries = await asyncio.to_thread(_entries, state, ground, after, earlier, tasks, ending)
            await memory.entries.put({e.uid: e.model_copy(update={"present": False}) for e in after.absent} | entries)
            if fresh and state.plan.models:
                await _retire(memory, [e for e in after.absent if e.files == files_hash(ground, e.finding)])
            await memory.readings.put(readings)
            await _settle(memory, state, recalled, ending)
    except NukeError as error:
        run.note(f"This audit is not remembered. {error}")
        return
    if not recalled.first:
        run.emit(Labelled(labels={key: [label] for key, label in after.labels.items()}))
        run.emit(FindingsGone(findings=after.gone))


async def _retire(memory: Memory, entries: list[Entry]) -> None:
    """`--fresh` replaces what was known of unchanged code. The readings that counted on those findings go too."""
    paths = {path for entry in entries for path in entry.finding.paths}
    readings = await memory.readings.all()
    await memory.entries.drop(entry.uid for entry in entries)
    await memory.readings.drop(key for key, one in readings.items() if not paths.isdisjoint(one.paths))


async def _settle(memory: Memory, state: State, recalled: Recall, ending: _Ending) -> None:
    keys = [settlement_key(state.plan, pack.id) for pack in state.plan.wave.packs if pack.id not in recalled.settled]
    await memory.settlements.drop(keys)
    if ending.whole and (ending.converged or len(state.trail) >= state.round_cap):
        settlement = Settlement(run=state.name, converged=ending.converged, round_cap=state.round_cap)
        await memory.settlements.put(dict.fromkeys(keys, settlement))


def _entries(
    state: State, ground: Ground, after: Succession, earlier: dict[str, Entry], tasks: list[Task], ending: _Ending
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
            outside=not in_scope(ground, finding),
            # Or the next audit would call a finding old that no finished audit has ever shown.
            present=ending.whole or after.labels.get(finding.key) != NEW,
            settled=ending.converged or finding.round == 0,
            task=task_of.get(finding.id),
        )
        return now.after(earlier[uid]) if uid in earlier else now

    return {uid: entry(uid, state.findings[key]) for key, uid in after.uids.items()}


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
