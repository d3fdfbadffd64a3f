"""Choosing the findings of an earlier run, and planning their fixes."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from nuke_tui.agents.catalog import Model
from nuke_tui.domain.errors import NothingToDoError, NukeError
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.modes import Mode, Tier
from nuke_tui.domain.plan import Estimate
from nuke_tui.domain.ranking import ranked
from nuke_tui.domain.spec import Phase, Spec, arrange, draft_task, joined
from nuke_tui.domain.state import State
from nuke_tui.domain.text import counted, some, tokens_in
from nuke_tui.engine.fixing.fixer import CODE_CHARACTERS
from nuke_tui.engine.preflight import Prepared, look, models_for, priced, scope_plan
from nuke_tui.repo.commits import Commits, check_room_for_branches
from nuke_tui.repo.gate_table import gateless_areas
from nuke_tui.repo.scope import Selection
from nuke_tui.settings.schema import Settings
from nuke_tui.store import folders
from nuke_tui.store.archive import Archive
from nuke_tui.store.log import EventLog
from nuke_tui.workflows.fix.request import BRANCHES, FixRequest

_FIXED_TOKENS = 2500
"""A fixer's or validator's tools, system text and task."""


class Origin(NamedTuple):
    state: State
    chosen: list[Finding]
    texts: dict[str, str]
    """The cited files as that run read them."""

    @property
    def mode(self) -> Mode:
        return next((mode for mode in Mode if mode == self.state.plan.mode), Mode.LIGHT)

    @property
    def phases(self) -> list[Phase]:
        """The spec, cut down to the chosen findings. One that it does not hold gets a drafted task."""
        wanted, phases = {finding.id for finding in self.chosen}, []
        spec = self.state.spec or Spec(phases=[])
        tasks = {name: task for name, task in joined(spec.tasks).items() if wanted.intersection(task.findings)}
        for phase in spec.phases:
            batches = [[tasks[task.id] for task in batch if task.id in tasks] for batch in phase.batches]
            unverified = [name for name in phase.unverified if name in wanted]
            phases.append(Phase(title=phase.title, batches=list(filter(None, batches)), unverified=unverified))
        for phase in phases:
            wanted -= {*phase.unverified, *(name for batch in phase.batches for t in batch for name in t.findings)}
        rest = [draft_task(finding, []) for finding in self.chosen if finding.id in wanted]
        phases += arrange(rest, [], dict.fromkeys(wanted, "local"))
        return [phase for phase in phases if phase.batches or phase.unverified]


def source_folder(root: Path, name: str | None) -> Path:
    return folders.find_run(root, name, lambda summary: summary.get("workflow") == "audit", wanted="audit")


async def read_origin(root: Path, request: FixRequest) -> Origin:
    async with await EventLog.open(await asyncio.to_thread(source_folder, root, request.run)) as log:
        chosen, archive = _choose(log.state, request), Archive(log)
        paths = {path for finding in chosen for path in finding.paths}
        return Origin(log.state, chosen, {path: text for path in paths if (text := await archive.file(path))})


def _unfinished(state: State) -> str | None:
    if state.status.ran_through:
        return None
    return f"{state.name} did not finish ({state.status.label}), so its findings may be only a part."


def _choose(state: State, request: FixRequest) -> list[Finding]:
    named = {finding.key: finding for finding in map(state.finding, request.ids)}
    for finding in named.values():
        if not finding.open:
            raise NukeError(f"{finding.id} is {finding.disposition} in {state.name}, so there is nothing to fix.")
    still_open = [finding for finding in state.findings.values() if finding.open]
    chosen = ranked(named.values() or (finding for finding in still_open if finding.severity.at_least(request.floor)))
    if not chosen and (warning := _unfinished(state)):
        raise NukeError(f"{warning} It has no open finding of {request.floor} or above so far.")
    if not chosen:
        lower = f" `--floor info` takes the {counted(len(still_open), 'lesser one')}." if still_open else ""
        raise NothingToDoError(f"Nothing to fix: {state.name} has no open finding of {request.floor} or above.{lower}")
    return chosen[: request.max_fixes]


def prepare(root: Path, request: FixRequest, settings: Settings) -> Prepared:
    check_room_for_branches(Commits(root).git, BRANCHES)
    origin = asyncio.run(read_origin(root, request))
    rules = origin.mode.rules
    roles = {"fixers": rules.fixer, "validators": rules.validator, "skeptics and adjudicators": rules.skeptic}
    models = models_for(settings, roles.values())
    if not models:
        raise NukeError("Fixing needs a model. Name one with --model, or set NUKE_MODEL.")
    # The gates are found afresh: a run's folder may have come from anywhere, and they are commands.
    preflight = look(root, Selection(), settings)
    sizes = [sum(len(preflight.scope.texts.get(path, "")) for path in finding.paths) for finding in origin.chosen]
    paths = {path for finding in origin.chosen for path in finding.paths}
    paths |= {path for task in Spec(phases=origin.phases).tasks for path in task.files}
    # An example project that we merely detected, and that no fix touches, must not have to be installed.
    written = (*settings.gates, *preflight.scope.settings.gates)
    gates = [g for g in preflight.stack.gates if g in written or any(path.startswith(g.folder) for path in paths)]
    stack = preflight.stack.model_copy(update={"gates": gates, "gateless": gateless_areas(paths, gates)})
    names = some((finding.id for finding in origin.chosen), 8)
    notes = f"{counted(len(origin.chosen), 'finding')} of {origin.state.name}: {names}", _unfinished(origin.state)
    plan = scope_plan(preflight, origin.mode).model_copy(
        update={
            "scope": origin.state.plan.scope,
            "stack": stack,
            "files": {},
            "excluded": [],
            "roles": roles,
            "phases": ["baseline", "fixes", "review"],
            "round_cap": len(origin.phases),
            "notes": list(filter(None, notes)),
        }
    )
    estimate = _estimate(sizes, models, rules.fixer, rules.validator, settings.jobs)
    return Prepared(priced(plan, estimate, models, settings, preflight.scope.settings.budget))


def _estimate(sizes: list[int], models: dict[Tier, Model], fixer: Tier, validator: Tier, jobs: int) -> Estimate:
    """From one try of two turns for each fix, to two tries of five. The last review counts as one more fix."""
    prompts = sum(_FIXED_TOKENS + tokens_in(min(size, CODE_CHARACTERS)) for size in [*sizes, sum(sizes)])

    def band(tries: int, turns: int, reply: int) -> tuple[int, int, float | None, int]:
        calls = tokens = 0
        costs = []
        for model, own_turns in ((models[fixer], turns), (models[validator], turns // 2)):
            own_calls = tries * own_turns * (len(sizes) + 1)
            sent, received = tries * own_turns * prompts + own_calls * reply * (own_turns - 1), own_calls * reply
            calls, tokens = calls + own_calls, tokens + sent + received
            costs.append(model.prices and model.prices.cost(sent, received))
        cost = None if None in costs else sum(cost or 0 for cost in costs)
        return calls, tokens, cost, round((3 + reply / 70) * (calls / jobs + tries * turns * 1.5))

    low, high = band(1, 2, 500), band(2, 5, 2500)
    return Estimate(
        first_input=prompts,
        calls=(low[0], high[0]),
        tokens=(low[1], high[1]),
        usd=None if low[2] is None or high[2] is None else (low[2], high[2]),
        seconds=(low[3], high[3]),
        expected=(low[1] + high[1]) // 2,
    )
