"""The evidence that comes with a fix."""

from nuke_tui.domain.checks import GateResult
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import some


class Witness(Record):
    """What our code saw of a fix's new tests, or of its proof script, without the fix and with it."""

    tests: list[str] = []
    """Those that failed before and passed after."""
    why_not: str = "the fix came with no new test"
    before: str = ""
    after: str = ""

    @property
    def summary(self) -> str:
        return f"{some(self.tests)} failed before the fix and passed after" if self.tests else f"none: {self.why_not}"


class FixReceipt(Record):
    diff: str = ""
    summary: str = ""
    commit: str = ""
    fixer: str = ""
    validator: str = ""
    gates: str = ""
    gate_state: str = ""
    """`green`, `red` or `not tested`; empty when it did not come to the gates."""
    gate_output: str = ""
    test: Witness = Witness()
    proof: Witness | None = None
    test_edits: list[str] = []
    ratified_by: str = ""
    problems: list[str] = []
    """Why the fix was rolled back. Empty for one that stands."""

    def with_gates(self, result: GateResult) -> "FixReceipt":
        return self.model_copy(
            update={"gates": result.summary, "gate_state": result.state, "gate_output": result.output}
        )

    @property
    def rows(self) -> list[tuple[str, str]]:
        """The evidence besides the diff, as labelled text for screens and reports."""
        ratified = f"\nratified by {self.ratified_by}" if self.ratified_by else ""
        rows = {
            "Rolled back": "\n".join(self.problems),
            "Change": self.summary,
            "Commit": "" if self.problems else self.commit[:12],
            "Fixed by": self.fixer,
            "Checked by": self.validator,
            "Gates": self.gates,
            "Test": self.test.summary if self.gates and not self.problems else "",
            "Proof": self.proof.summary if self.proof else "",
            "TEST-EDITED": "\n".join(self.test_edits) + ratified,
            "Before the fix": self.test.before or (self.proof.before if self.proof else ""),
            "Gate output": self.gate_output,
        }
        return [(label, text) for label, text in rows.items() if text]
