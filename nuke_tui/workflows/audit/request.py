"""What an audit was asked to do."""

from nuke_tui.domain.modes import Mode
from nuke_tui.domain.record import Record
from nuke_tui.domain.severity import Severity
from nuke_tui.repo.scope import Selection


class AuditRequest(Record):
    mode: Mode = Mode.LIGHT
    selection: Selection = Selection()
    rounds: int | None = None
    ask: bool = False
    fresh: bool = False
    no_model: bool = False
    prove: bool = False
    no_sandbox: bool = False
    new_only: bool = False
    fail_on: Severity | None = None
