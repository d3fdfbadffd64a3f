"""How bad a finding is."""

from enum import StrEnum


class Severity(StrEnum):
    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    INFO = "info"

    @property
    def rank(self) -> int:
        """0 for the worst, so that an ascending sort puts it first."""
        return _RANKS[self]

    def at_least(self, floor: "Severity") -> bool:
        return self.rank <= floor.rank

    @property
    def serious(self) -> bool:
        """Medium or worse: the only findings that keep an audit going."""
        return self.at_least(Severity.MEDIUM)


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}
