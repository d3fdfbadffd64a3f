"""The audit's four modes: their bounds, and the tier of each role."""

from enum import StrEnum
from typing import NamedTuple


class Tier(StrEnum):
    CLERK = "clerk"
    WORKER = "worker"
    SESSION = "session"
    TOP = "top"


class Rules(NamedTuple):
    dry_target: int
    round_cap: int
    seat_cap: int | None
    spec_cycles: int | None
    fix_cycles: int
    scout: Tier
    auditor: Tier
    fresh_eyes: Tier
    skeptic: Tier
    minor_skeptic: Tier | None
    """Who judges low and info candidates. With nobody, they enter the ledger unverified."""
    architect: Tier
    spec_reviewer: Tier
    fixer: Tier
    validator: Tier
    researcher: Tier = Tier.SESSION


class Mode(StrEnum):
    MICRO = "micro"
    LIGHT = "light"
    FULL = "full"
    UNLIMITED = "unlimited"

    @property
    def rules(self) -> Rules:
        return _RULES[self]


_MICRO = Rules(
    dry_target=1,
    round_cap=4,
    seat_cap=4,
    spec_cycles=3,
    fix_cycles=3,
    scout=Tier.CLERK,
    auditor=Tier.WORKER,
    fresh_eyes=Tier.SESSION,
    skeptic=Tier.SESSION,
    minor_skeptic=None,
    architect=Tier.SESSION,
    spec_reviewer=Tier.CLERK,
    fixer=Tier.WORKER,
    validator=Tier.SESSION,
)
_FULL = Rules(
    dry_target=2,
    round_cap=8,
    seat_cap=20,
    spec_cycles=3,
    fix_cycles=5,
    scout=Tier.SESSION,
    auditor=Tier.TOP,
    fresh_eyes=Tier.TOP,
    skeptic=Tier.TOP,
    minor_skeptic=Tier.SESSION,
    architect=Tier.TOP,
    spec_reviewer=Tier.SESSION,
    fixer=Tier.TOP,
    validator=Tier.TOP,
)
_RULES = {
    Mode.MICRO: _MICRO,
    Mode.LIGHT: _MICRO._replace(dry_target=2, round_cap=8, seat_cap=8, spec_reviewer=Tier.WORKER),
    Mode.FULL: _FULL,
    Mode.UNLIMITED: _FULL._replace(round_cap=10, seat_cap=None, spec_cycles=None, minor_skeptic=Tier.TOP),
}
