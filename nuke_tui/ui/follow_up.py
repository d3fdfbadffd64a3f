"""Starting other work from the screen. The engine is imported here, and only when it is wanted."""

from typing import TYPE_CHECKING

from nuke_tui.domain.record import Record

if TYPE_CHECKING:
    from nuke_tui.ui.app import NukeApp
    from nuke_tui.wiring.launch import Launch


def launch_of(app: "NukeApp", what: str) -> "Launch":
    """`what` is one of the home screen's keys: audit, check, sweep or quell."""
    from nuke_tui.repo.scope import Selection
    from nuke_tui.wiring.launch import Launch
    from nuke_tui.workflows.audit.request import AuditRequest
    from nuke_tui.workflows.quell.request import QuellRequest
    from nuke_tui.workflows.sweep.request import SweepRequest

    requests: dict[str, tuple[str, Record]] = {
        "audit": ("audit", AuditRequest()),
        "check": ("audit", AuditRequest(selection=Selection(diff="branch"))),
        "sweep": ("sweep", SweepRequest()),
        "quell": ("quell", QuellRequest()),
    }
    workflow, request = requests[what]
    return Launch(root=app.root, workflow=workflow, request=request, flags=app.flags)
