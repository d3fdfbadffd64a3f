"""What a fix was asked to do."""

from nuke_tui.domain.record import Record
from nuke_tui.domain.severity import Severity

BRANCHES = "nuke"
"""The folder of the branches that `fix` makes."""


class FixRequest(Record):
    run: str | None = None
    """The name or folder of the run whose findings are fixed; by default, the latest audit."""
    ids: list[str] = []
    """Named findings, to which the floor does not apply."""
    floor: Severity = Severity.MEDIUM
    max_fixes: int | None = None
    no_sandbox: bool = False
