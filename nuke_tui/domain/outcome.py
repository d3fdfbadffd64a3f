"""How a run ended, and the exit code that says so."""

from nuke_tui.domain.record import Record
from nuke_tui.domain.status import Exit, Status

_EXITS = {
    Status.NOT_CONVERGED: Exit.SHORT,
    Status.STOPPED: Exit.SHORT,
    Status.INCOMPLETE: Exit.INCOMPLETE,
    Status.WAITING: Exit.WAITING,
    Status.INTERRUPTED: Exit.INTERRUPTED,
}


class Outcome(Record):
    status: Status
    reason: str | None = None
    fell_short: bool = False
    """It ran to its end and missed its goal: findings at `--fail-on`, or fixes that failed."""

    @property
    def exit_code(self) -> Exit:
        return _EXITS.get(self.status, Exit.SHORT if self.fell_short else Exit.OK)
