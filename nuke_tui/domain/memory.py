"""What one audit leaves for the next."""

from pydantic import ConfigDict

from nuke_tui.domain.duplicates import likeness
from nuke_tui.domain.findings import Decision, Disposition, Finding, Severity
from nuke_tui.domain.record import Record
from nuke_tui.domain.spec import Task
from nuke_tui.domain.text import digest


class PastReading(Record):
    paths: list[str]
    consulted: dict[str, str] = {}
    """The hash of each file that the agent saw through a tool. The reading holds while they are unchanged."""


class Settlement(Record):
    """How the audit ended that took a pack through all of its rounds."""

    run: str
    converged: bool
    round_cap: int


class Entry(Record):
    """A finding as the last audit that held it left it. It is kept when its code goes, since code comes back."""

    uid: str
    finding: Finding
    files: str
    """The hash of the files that it cites."""
    where: str
    """The scope and base of that audit."""
    present: bool = True
    """Whether the latest audit of its place held it."""
    settled: bool = False
    """Whether the rounds that follow up on a finding were run."""
    task: Task | None = None


class Dismissal(Record):
    """A person's decision on a finding. It holds until the code that the finding cites changes."""

    model_config = ConfigDict(extra="forbid")

    path: str
    symbol: str = ""
    quote: str
    title: str
    lens: str
    severity: Severity
    code: str
    """The hash of the cited code."""
    disposition: Disposition
    why: str = ""
    by: str

    @classmethod
    def of(cls, finding: Finding, decision: Decision) -> "Dismissal":
        named = {name: getattr(finding, name) for name in ("path", "symbol", "title", "lens", "severity", "code")}
        return cls(**named, quote=finding.sites[0].quote, **decision.model_dump(exclude={"person"}))

    @property
    def subject(self) -> str:
        return digest(self.path, self.symbol, self.title, *self.quote.split())

    @property
    def decision(self) -> Decision:
        return Decision(disposition=self.disposition, by=self.by, why=self.why, person=True)

    def covers(self, finding: Finding) -> bool:
        """A report of the same code in other words is covered too, unless it claims something worse."""
        here = (finding.path, finding.symbol, finding.code, finding.sites[0].quote.split())
        if here != (self.path, self.symbol, self.code, self.quote.split()):
            return False
        reworded = finding.lens == self.lens and self.severity.at_least(finding.severity)
        return reworded or likeness(finding.title, self.title) > 0.8
