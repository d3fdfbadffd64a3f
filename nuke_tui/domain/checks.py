"""What the gates said, and the rule that tells a new failure from an old one."""

from collections import Counter
from typing import Literal

from nuke_tui.domain.record import Record
from nuke_tui.domain.text import counted, some

WHOLE = "the command as a whole"
"""Stands for a failure in which no test could be named."""


class Check(Record):
    """One gate command, run on one commit."""

    prefix: str
    kind: str
    command: str
    code: int | None
    """None when it was stopped."""
    failures: list[str] = []
    passed: list[str] = []
    """Empty where the runner does not name them."""
    flaky: list[str] = []
    missing: str = ""
    """The line that shows a program or a dependency to be absent."""
    output: str = ""
    """Its end, masked."""

    @property
    def name(self) -> str:
        return self.kind if self.prefix == "./" else f"{self.kind} in {self.prefix}"

    def new_since(self, before: "Check | None") -> list[str]:
        """The failures that `before` did not have."""
        if before is None or WHOLE not in before.failures:
            new = Counter(self.failures) - Counter(before.failures if before else ())
            return [name for name in new if not before or name not in before.flaky]
        return []

    def steadied(self, again: "Check", before: "Check | None" = None) -> "Check":
        """With another run of the same code taken in: a failure that passed in either of the two is flaky."""
        old = set(before.failures) if before else set(self.failures) & set(again.failures)

        def passed_in(run: Check, name: str) -> bool:
            # A runner that stops at its first failure says nothing of the tests after it.
            whole = old.issuperset(run.failures) and WHOLE not in run.failures
            return name not in run.failures and (whole or name in run.passed)

        seen = self.failures + [name for name in again.failures if name not in self.failures + self.flaky]
        flipped = {name for name in seen if passed_in(self, name) or passed_in(again, name)}
        steady = [name for name in seen if name not in flipped]
        passed = sorted(set(self.passed) & set(again.passed))
        return self.model_copy(update={"failures": steady, "flaky": sorted({*self.flaky, *flipped}), "passed": passed})


class Compared(Record):
    """A check, beside the same check on the code before."""

    check: Check
    new: list[str] = []
    blind: bool = False
    """It was red before and still is, with no tests named, so it says nothing about the change."""
    gone: list[str] = []
    """Tests that passed before, and did not run now."""

    @property
    def summary(self) -> str:
        check = self.check
        if self.new:
            words = f"red: {some(self.new)}"
        elif self.blind:
            words = "red before and after, so not tested"
        elif check.failures:
            words = f"no new failure ({len(check.failures):,} from before)"
        else:
            words = f"green ({counted(len(check.passed), 'test')})" if check.passed else "green"
        return f"{check.name} `{check.command}`: {words}" + (f"; flaky: {some(check.flaky)}" if check.flaky else "")


class GateResult(Record):
    checks: list[Compared] = []

    @property
    def state(self) -> Literal["green", "red", "not tested"]:
        """Green is no new failure, test by test."""
        if any(one.new for one in self.checks):
            return "red"
        tests = [one for one in self.checks if one.check.kind == "test"]
        untested = any(one.blind for one in tests) or all(one.blind for one in self.checks)
        return "not tested" if untested else "green"

    @property
    def red(self) -> bool:
        return self.state == "red"

    @property
    def failures(self) -> list[str]:
        return [f"{one.check.name}: {name}" for one in self.checks for name in one.new]

    @property
    def flaky(self) -> list[str]:
        return [name for one in self.checks for name in one.check.flaky]

    @property
    def gone(self) -> list[str]:
        return [name for one in self.checks for name in one.gone]

    @property
    def summary(self) -> str:
        return "\n".join(one.summary for one in self.checks) or "not tested: no gate covers these files"

    @property
    def output(self) -> str:
        """Of the red checks, or of all when none is."""
        shown = [one.check for one in self.checks if one.new or not self.red]
        return "\n\n".join(f"$ {check.command}\n{check.output}" for check in shown)


def compared(check: Check, before: Check | None) -> Compared:
    blind = bool(before and WHOLE in before.failures + before.flaky and check.failures)
    # A case's parameters may differ from run to run, so only its test is looked for.
    ran = {name.partition("[")[0] for name in check.passed + check.failures + check.flaky}
    earlier = before.passed if before and WHOLE not in check.failures + check.flaky else []
    gone = sorted({name.partition("[")[0] for name in earlier if "::" in name} - ran)
    return Compared(check=check, new=check.new_since(before), blind=blind, gone=gone)
