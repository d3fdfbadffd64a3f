"""A quell's plan."""

from pathlib import Path

from nuke_tui.agents.catalog import resolve_model
from nuke_tui.domain.errors import NothingToDoError, NukeError
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.plan import Seat, Wave
from nuke_tui.domain.text import counted
from nuke_tui.engine.estimate import estimate_run
from nuke_tui.engine.preflight import Preflight, Prepared, look, models_for, pack_limit, priced, scope_plan
from nuke_tui.engine.purse import check_budget
from nuke_tui.repo.commits import Commits
from nuke_tui.repo.packing import cut_packs, riskiest_first
from nuke_tui.resources.lenses import lenses_for
from nuke_tui.settings.schema import Settings
from nuke_tui.workflows.quell.engines import TRI, choose_engines, program_for, seat_names
from nuke_tui.workflows.quell.request import QuellRequest

REVIEWER, ADJUDICATOR, FIXER = Tier.TOP, Tier.SESSION, Tier.WORKER
_PHASES = ["baseline", "fix", "gates", "review", "triage", "deliver"]
_FIXING = 1.5
"""What a cycle's fixers take, in reviews by one engine."""


def prepare(root: Path, request: QuellRequest, settings: Settings) -> Prepared:
    Commits(root)
    preflight = _scope(root, request, settings)
    engines = choose_engines(request.engines, settings)
    roles = ({} if engines else {"reviewer": REVIEWER}) | {"adjudicator": ADJUDICATOR, "fixers": FIXER}
    models = models_for(settings, roles.values())
    if not models:
        raise NukeError("quell needs a model to judge and to fix. Name one with --model, or set NUKE_MODEL.")
    readers = [resolve_model(settings, engine) for engine in engines] or [models[REVIEWER]]
    check_budget(settings.budget, readers)

    limit = min(pack_limit(settings, reader) for reader in readers)
    packs = riskiest_first(cut_packs(preflight.terrain.spans, preflight.scope.texts, limit), preflight.terrain.risks)
    lenses = [lens.name for lens in lenses_for(preflight.stack.surfaces)]
    named: dict[str, str | None] = dict(zip(seat_names(engines), engines, strict=True))
    seats = [
        Seat(name=name, kind="charter", lenses=lenses, tier=REVIEWER, packs=[pack.id for pack in packs], model=engine)
        for name, engine in (named or {"reviewer": None}).items()
    ]
    notes = [f"Floor {request.floor}. Reviewed by {' + '.join(engines) or readers[0].name}."]
    if TRI in request.engines and len(engines) < 3:
        notes.append(f"`tri` found only {counted(len(engines), 'engine')}.")
    if any(program_for(settings, engine) for engine in engines):
        notes.append("A program bills its own account, and the budget is checked only between its runs.")
    wave, cap = Wave(seats=seats, packs=packs), request.max_cycles
    plan = scope_plan(preflight, request.profile).model_copy(
        update={"wave": wave, "roles": roles, "phases": _PHASES, "round_cap": cap, "notes": notes}
    )

    # One model of unknown price makes the whole price unknown, and otherwise the dearest sets it.
    dearest = max([*readers, models[FIXER]], key=lambda model: model.prices.output if model.prices else float("inf"))
    cycle = 1 + _FIXING / len(seats)
    estimate = estimate_run(wave, dearest, models[ADJUDICATOR], (1, 1 + cap * cycle), settings.jobs)
    return Prepared(priced(plan, estimate, models, settings, preflight.scope.settings.budget), preflight)


def _scope(root: Path, request: QuellRequest, settings: Settings) -> Preflight:
    try:
        return look(root, request.selection, settings)
    except NothingToDoError as nothing:
        if request.or_whole and request.selection.paths:
            return look(root, request.selection.model_copy(update={"diff": None}), settings)
        hint = " --base REF takes a branch, and --commit SHA a commit." * (request.selection.diff == "changed")
        raise NothingToDoError(str(nothing).replace("to audit", "to review") + hint) from None
