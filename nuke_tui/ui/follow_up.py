"""Starting other work from the screen. The engine is imported here, and only when it is wanted."""

from typing import TYPE_CHECKING

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.text import some
from nuke_tui.ui import supervision
from nuke_tui.ui.dialogs.simple import Confirm

if TYPE_CHECKING:
    from nuke_tui.domain.findings import Finding
    from nuke_tui.domain.record import Record
    from nuke_tui.ui.app import NukeApp
    from nuke_tui.ui.session import Session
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


async def fix(app: "NukeApp", session: "Session", findings: list["Finding"]) -> None:
    from nuke_tui.wiring.launch import Launch
    from nuke_tui.workflows.fix.request import FixRequest

    if not (ids := [finding.id for finding in findings if finding.open]):
        raise NukeError("Only an open finding can be fixed.")
    await (await session.open_log()).flush()
    request = FixRequest(run=str(session.folder), ids=ids)
    await app.show_plan(Launch(root=app.root, workflow="fix", request=request, flags=app.flags))


async def prove(app: "NukeApp", session: "Session", findings: list["Finding"]) -> None:
    from nuke_tui.wiring.proving import request_proof

    async def request() -> None:
        for finding in findings:
            await request_proof(await session.open_log(), finding.key)
        if session.live:
            app.tell(f"{names} will be proved after the waves.")
        else:
            supervision.resume(app, session.folder)

    names = some(finding.id for finding in findings)
    if session.live:
        await request()
    else:
        rest = "" if session.state.status.finished else " It also goes on with all that it left unfinished."
        body = f"The run is resumed: its model writes a script, which runs in the sandbox.{rest}"
        await app.push_screen(Confirm(f"Prove {names}?", body, request))
