"""The plan of whatever takes part in a sweep: one commit, read by some of the four workers."""

from collections.abc import Mapping
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.modes import Mode
from nuke_tui.domain.plan import Plan, Seat, Wave
from nuke_tui.domain.sweep.tasks import Category, Sweep, worker_name
from nuke_tui.engine.estimate import estimate_run
from nuke_tui.engine.material import outline_packs
from nuke_tui.engine.preflight import Preflight, Prepared, look, models_for, pack_limit, priced, scope_plan
from nuke_tui.repo.git import Git, in_git
from nuke_tui.repo.packing import CHARACTERS_A_LINE, cut_packs, riskiest_first
from nuke_tui.repo.scope import Selection
from nuke_tui.settings.schema import Settings
from nuke_tui.workflows.worker.categories import sweep_lenses

RULES = Mode.LIGHT.rules
Assignments = Mapping[int, list[Category]]
# Each fix takes a fixer and a validator, and how many there will be is known only after the reading.
_READINGS_WITH_FIXES = 3.0


def git_of(root: Path) -> Git:
    if not in_git(root):
        raise NukeError(f"A sweep needs git, and {root} is not a checkout. `nuke-tui audit` works without.")
    return Git(root)


def look_at(root: Path, sweep: Sweep, settings: Settings) -> Preflight:
    """With the coordinator's exclusions and gates, so that every machine reads and tests the same."""
    if not git_of(root).commit(sweep.base_commit):
        raise NukeError(f"This clone lacks the swept commit. Run `git fetch origin {sweep.base_commit}`.")
    shared = settings.model_copy(update={"exclude": sweep.exclude, "gates": sweep.gates})
    return look(root, Selection(ref=sweep.base_commit), shared)


def _wave(preflight: Preflight, assignments: Assignments, limit: int, *, outlined: bool) -> Wave:
    terrain, lenses = preflight.terrain, {lens.name: lens for lens in sweep_lenses()}
    packs = riskiest_first(cut_packs(terrain.spans, preflight.scope.texts, limit), terrain.risks)
    outlines = outline_packs(terrain, limit) if outlined else []
    seats = []
    for number, categories in assignments.items():
        names = [name for category in categories if not category.not_applicable for name in category.lenses]
        if unknown := [name for name in names if name not in lenses]:
            raise NukeError(f"The task of worker {number} names a lens that this nuke-tui lacks: {unknown[0]}.")
        names = [name for name in names if lenses[name].surface in (None, *preflight.stack.surfaces)]
        read = packs + outlines if any(lenses[name].cross_cutting for name in names) else packs
        ids = [pack.id for pack in read]
        seats.append(Seat(name=worker_name(number), kind="charter", lenses=names, tier=RULES.auditor, packs=ids))
    return Wave(seats=seats, packs=packs + outlines)


def _plan(preflight: Preflight, assignments: Assignments, wave: Wave, mode: str, phases: list[str]) -> Plan:
    categories = (category for assigned in assignments.values() for category in assigned)
    notes = [f"{one.name} does not apply: {one.not_applicable}." for one in categories if one.not_applicable]
    changes = {"head": preflight.scope.tree.revision, "wave": wave, "phases": phases, "notes": notes}
    return scope_plan(preflight, mode).model_copy(update=changes)


def plan_to_watch(
    preflight: Preflight, assignments: Assignments, settings: Settings, mode: str, phases: list[str]
) -> Prepared:
    """Other processes read; these packs only measure how far they have come."""
    wave = _wave(preflight, assignments, settings.pack_lines * CHARACTERS_A_LINE, outlined=False)
    return Prepared(_plan(preflight, assignments, wave, mode, phases), preflight)


def plan_to_work(
    preflight: Preflight, assignments: Assignments, settings: Settings, fix: bool, then: list[str]
) -> Prepared:
    roles = {"auditors": RULES.auditor, "skeptics": RULES.skeptic}
    roles |= {"fixers": RULES.fixer, "validators": RULES.validator} if fix else {}
    models = models_for(settings, roles.values())
    if not models:
        raise NukeError("A sweep's workers need a model, and none is set. Pass --model, or set NUKE_MODEL.")
    auditor = models[RULES.auditor]
    wave = _wave(preflight, assignments, pack_limit(settings, auditor), outlined=True)
    phases = (["gates", "read", "judge", "fix"] if fix else ["read", "judge"]) + then
    plan = _plan(preflight, assignments, wave, "fix" if fix else "read-only", phases)
    readings = (1.0, _READINGS_WITH_FIXES if fix else 1.0)
    estimate = estimate_run(wave, auditor, models[RULES.skeptic], readings, min(settings.jobs, len(assignments)))
    plan = priced(plan.model_copy(update={"roles": roles}), estimate, models, settings, preflight.scope.settings.budget)
    return Prepared(plan, preflight)
