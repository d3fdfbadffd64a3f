"""A claim that a finding should not be fixed: what it asks for, and who may grant it."""

from typing import Literal

from nuke_tui.domain.findings import Disposition
from nuke_tui.domain.severity import Severity

ClaimKind = Literal["wontfix", "false-positive", "deferred"]

RATIFIED: dict[ClaimKind, Disposition] = {
    "wontfix": Disposition.WONTFIX,
    "false-positive": Disposition.FALSE_POSITIVE,
    "deferred": Disposition.DEFERRED,
}


def is_for_a_person(kind: ClaimKind, severity: Severity) -> bool:
    """No agent may waive a critical or high finding that is true."""
    return kind != "false-positive" and severity.at_least(Severity.HIGH)
