"""How a run ended, and the exit code that says so."""

from enum import IntEnum, StrEnum

from nuke_tui.domain.record import Record


class Exit(IntEnum):
    OK = 0
    SHORT = 1
    USAGE = 2
    INCOMPLETE = 3
    WAITING = 4
    INTERRUPTED = 130


class Status(StrEnum):
    CONVERGED = "converged"
    NOT_CONVERGED = "not-converged"
    ACCEPTED = "accepted"
    DONE = "done"
    STOPPED = "stopped"
    INCOMPLETE = "incomplete"
    WAITING = "waiting"
    INTERRUPTED = "interrupted"

    @property
    def label(self) -> str:
        return "NOT converged" if self is Status.NOT_CONVERGED else self.value

    @property
    def finished(self) -> bool:
        """Whether nothing is left for `resume` to do."""
        return self in (Status.CONVERGED, Status.ACCEPTED, Status.DONE)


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
