"""Where a run stands, and the process's exit codes."""

from enum import IntEnum, StrEnum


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

    @property
    def ran_through(self) -> bool:
        """Whether it got to the end of its work, if only at a cap."""
        return self.finished or self is Status.NOT_CONVERGED
