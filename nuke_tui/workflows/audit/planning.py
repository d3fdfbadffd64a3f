"""The audit's plan."""

import asyncio
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.modes import Mode, Tier
from nuke_tui.engine.estimate import estimate_run
from nuke_tui.engine.material import NEIGHBOUR_CHARACTERS
from nuke_tui.engine.preflight import Prepared, look, models_for, pack_limit, priced, scope_plan
from nuke_tui.repo.git import in_git
from nuke_tui.settings.schema import Settings
from nuke_tui.workflows.audit.calibration import past_ratios
from nuke_tui.workflows.audit.request import AuditRequest
from nuke_tui.workflows.audit.reuse import Past, hasher, pack_hashes, read_past, recallable, without
from nuke_tui.workflows.audit.territory import first_wave

NO_MODEL_SET = "analyzers only: no model is set. Set one with `export NUKE_MODEL=anthropic/claude-sonnet-5-5`"
# All reading, from the first round to the last, as a band of first waves.
_WAVES = {Mode.MICRO: (1.0, 1.8), Mode.LIGHT: (1.15, 2.6), Mode.FULL: (1.1, 1.9), Mode.UNLIMITED: (1.4, 4.0)}


def roles_of(mode: Mode) -> dict[str, Tier]:
    rules = mode.rules
    roles = {
        "scout": rules.scout,
        "researcher": rules.researcher,
        "auditors": rules.auditor,
        "fresh eyes and miss-hunter": None if mode is Mode.MICRO else rules.fresh_eyes,
        "skeptics": rules.skeptic,
        "skeptics of low and info": rules.minor_skeptic,
        "architect": rules.architect,
        "spec reviewer": rules.spec_reviewer,
        "fixers": rules.fixer,
        "validators": rules.validator,
    }
    return {role: tier for role, tier in roles.items() if tier}


def prepare(root: Path, request: AuditRequest, settings: Settings) -> Prepared:
    mode, rules, roles = request.mode, request.mode.rules, roles_of(request.mode)
    if request.prove and not in_git(root):
        raise NukeError(f"--prove runs scripts in a git worktree, and {root} is not a repository. Run `git init`.")
    preflight = look(root, request.selection, settings)
    plan = scope_plan(preflight, mode).model_copy(update={"confirm": "--ask was given" if request.ask else None})
    models = {} if request.no_model else models_for(settings, roles.values())
    if not models:
        notes = [] if request.no_model else [NO_MODEL_SET]
        return Prepared(plan.model_copy(update={"phases": ["analyzers", "spec"], "notes": notes}), preflight)

    auditor, cap = models[rules.auditor], request.rounds or rules.round_cap
    wave = first_wave(mode, preflight, pack_limit(settings, auditor))
    plan = plan.model_copy(
        update={
            "wave": wave,
            "roles": roles,
            "phases": ["recon", "waves", *["proofs"] * request.prove, "spec"],
            "round_cap": cap,
            "dry_target": rules.dry_target,
            "confirm": plan.confirm or ("`unlimited` never shrinks a wave" if mode is Mode.UNLIMITED else None),
        }
    )
    plan = plan.model_copy(update={"pack_hashes": pack_hashes(preflight, wave, auditor.name)})
    past = Past() if request.fresh else asyncio.run(read_past(root))
    reused = recallable(plan, past, hasher(preflight.terrain.hashes, preflight.scope.tree))
    plan = plan.model_copy(update={"reused": len(reused)})
    low, high = _WAVES[mode]
    estimate = estimate_run(
        without(wave, reused),
        auditor,
        models[rules.skeptic],
        (min(low, cap), min(high, cap)),
        settings.jobs,
        extra=min(NEIGHBOUR_CHARACTERS // 2, 400 * len(preflight.terrain.graph)) if preflight.scope.changes else 0,
        proofs=request.prove,
        past=past_ratios(root, mode, auditor.name),
    )
    return Prepared(priced(plan, estimate, models, settings, preflight.scope.settings.budget), preflight)
