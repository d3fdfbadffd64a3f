"""What one audit leaves for the next."""

from collections.abc import Iterable, Mapping

from pydantic import ConfigDict

from nuke_tui.domain.duplicates import likeness
from nuke_tui.domain.findings import Decision, Disposition, Finding
from nuke_tui.domain.record import Record
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.spec import Task
from nuke_tui.domain.text import digest

_RECENT_VERSIONS = 6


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
    packs: list[str] = []
    """The hashes of that audit's packs that it may have come from."""
    outside: bool = False
    """Whether it cited only code outside that audit's scope, such as a caller that a change broke."""
    present: bool = True
    """Whether the latest audit of its place held it."""
    settled: bool = False
    """Whether the rounds that follow up on a finding were run."""
    task: Task | None = None
    before: "list[Entry]" = []
    """As other audits left it, latest first. Their readings are still reused, so it must be known in their code."""

    @property
    def versions(self) -> "list[Entry]":
        return [self, *self.before]

    def after(self, earlier: "Entry") -> "Entry":
        """With the recent versions of `earlier`, and each older one that tells something that no later one does."""
        kept, told = [self], {self._gist}
        for version in earlier.versions:
            replaced = any((one.files, one.where) == (version.files, version.where) for one in kept)
            if not replaced and (len(kept) <= _RECENT_VERSIONS or version._gist not in told):
                kept.append(version.model_copy(update={"before": []}))
                told.add(version._gist)
        return self.model_copy(update={"before": kept[1:]})

    @property
    def _gist(self) -> tuple[str, ...]:
        finding = self.finding
        return finding.verdict, finding.path, finding.symbol, *(site.quote for site in finding.sites)

    def renamed(self, paths: Mapping[str, str]) -> "Entry":
        """With its latest version's files under their new names."""
        if paths.keys().isdisjoint(self.finding.paths):
            return self
        sites = [site.model_copy(update={"path": paths.get(site.path, site.path)}) for site in self.finding.sites]
        return self.model_copy(update={"finding": self.finding.model_copy(update={"sites": sites}), "task": None})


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
        return self._names(finding) or (finding.lens == self.lens and self.severity.at_least(finding.severity))

    def among(self, findings: Iterable[Finding]) -> list[Finding]:
        """Those that it is about. While the dismissed report is there itself, others of its line are other faults."""
        covered = list(filter(self.covers, findings))
        return [one for one in covered if one.title == self.title] or list(filter(self._names, covered)) or covered

    def _names(self, finding: Finding) -> bool:
        return likeness(finding.title, self.title) > 0.8
