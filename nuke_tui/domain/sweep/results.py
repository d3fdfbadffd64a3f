"""What a worker writes: `results/agent-N.json`."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from pydantic import computed_field

from nuke_tui.domain.findings import Finding, Site, Verdict
from nuke_tui.domain.record import Record
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.sweep.tasks import Commit, Number, worker_name
from nuke_tui.domain.text import counted
from nuke_tui.domain.usage import Usage

WorkerStatus = Literal["in_progress", "completed", "completed_local", "failed"]


def by_severity(severities: Iterable[Severity]) -> dict[str, int]:
    counts = Counter(severities)
    return {severity.value: counts[severity] for severity in Severity}


class Entry(Record):
    id: str
    severity: Severity
    title: str
    file: str
    line: int
    description: str = ""
    finding: Finding | None = None
    """The whole ledger entry, with its quotes, verdict and receipt. A result written by another tool has none."""

    def as_finding(self, author: str, lens: str) -> Finding:
        if self.finding:
            return self.finding
        text = self.description.strip() or "No description was given."
        return Finding(
            key="C-000",
            id="C-000",
            round=1,
            authors=[author],
            lens=lens,
            severity=self.severity,
            title=self.title,
            sites=[Site(path=self.file, line=self.line, quote="(no quote was given)")],
            trace=[text],
            justification=text,
            fix="None was given.",
            refutation="No skeptic has seen it.",
            verdict=Verdict.UNVERIFIED,
        )


class OwnEntry(Entry):
    category: str
    auto_fixable: bool = False
    fix_confidence: Literal["high", "medium", "low"] | None = None
    fix_type: str = "custom"
    fix_command: str = ""
    reason_not_fixable: str | None = None


class CrossEntry(Entry):
    target_category: str
    note: str = ""

    @property
    def category(self) -> str:
        return self.target_category


class AppliedFix(Record):
    finding_id: str
    commit_hash: Commit
    commit_message: str = ""
    files_changed: list[str] = []


class FailedFix(Record):
    finding_id: str
    reason: str
    verification_output: str = ""


class WorkerResult(Record):
    agent: Number
    status: WorkerStatus
    started_at: str = ""
    completed_at: str | None = None
    branch: str = ""
    categories_audited: list[str] = []
    categories_not_applicable: dict[str, str] = {}
    findings: list[OwnEntry] = []
    cross_category_findings: list[CrossEntry] = []
    rejected_findings: list[OwnEntry] = []
    fixes_applied: list[AppliedFix] = []
    fixes_failed: list[FailedFix] = []
    sweep_id: str | None = None
    run: str = ""
    error: str | None = None
    unread: list[str] = []
    usage: Usage = Usage()

    @property
    def worker(self) -> str:
        return worker_name(self.agent)

    @property
    def finished(self) -> bool:
        return self.status in ("completed", "completed_local")

    @property
    def reported(self) -> int:
        return len(self.findings) + len(self.cross_category_findings)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> dict[str, int | dict[str, int]]:
        return {
            "total_findings": len(self.findings),
            "by_severity": by_severity(entry.severity for entry in self.findings),
            "fixes_attempted": len(self.fixes_applied) + len(self.fixes_failed),
            "fixes_succeeded": len(self.fixes_applied),
            "fixes_failed": len(self.fixes_failed),
            "human_review_needed": len({e.id for e in self.findings} - {fix.finding_id for fix in self.fixes_applied}),
        }


def left_to_a_person(finding: Finding) -> str | None:
    """Why no worker tries to fix it, if none does."""
    if finding.verdict is not Verdict.CONFIRMED:
        return "No skeptic has confirmed it."
    if finding.decision and finding.decision.person:
        return f"{finding.decision.by} marked it {finding.disposition}."
    if not finding.auto_fixable:
        return "The auditor did not mark it as fixable without a person."
    if finding.fix_confidence not in ("high", "medium"):
        return f"The confidence in its fix is {finding.fix_confidence or 'not stated'}."
    return None


def standing(result: WorkerResult | None) -> str:
    if result is None:
        return "not started"
    if result.status == "failed":
        return f"failed: {result.error or 'it gave no cause'}"
    findings = counted(result.reported, "finding")
    fixes = f", {counted(len(result.fixes_applied), 'fix', 'fixes')}" if result.fixes_applied else ""
    return f"{result.status}: {findings}{fixes}" if result.finished or result.reported else result.status
