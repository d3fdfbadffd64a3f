"""A script that was run to show a finding."""

from typing import Literal

from nuke_tui.domain.record import Record


class Proof(Record):
    result: Literal["reproduced", "not reproduced", "not provable here"]
    why: str = ""
    filename: str = ""
    script: str = ""
    output: str = ""
    tried: bool = True
    """False when no prover was asked, so that a later audit does not take it for an answer."""
