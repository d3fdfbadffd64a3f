"""Starting the model process ahead of the first call, to hide its import, but not for a run that may need none."""

from pathlib import Path

from nuke_tui.agents.gateway import gateway
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.plan import Plan
from nuke_tui.domain.record import Record
from nuke_tui.settings.schema import Settings
from nuke_tui.store.folders import HOME
from nuke_tui.store.memory import MEMORY
from nuke_tui.workflows.audit.request import AuditRequest


def warm_before_planning(root: Path, request: Record, settings: Settings) -> None:
    """Only the plan can tell whether a diff is empty, or whether earlier runs have read everything."""
    if not isinstance(request, AuditRequest) or request.no_model or request.selection.diff:
        return
    if settings.model_name(Tier.SESSION) and (request.fresh or not (root / HOME / MEMORY).exists()):
        gateway()


def warm_for(plan: Plan) -> None:
    remembered = 0 < plan.reused == sum(len(seat.packs) for seat in plan.wave.seats)
    if plan.models and not remembered:
        gateway()
