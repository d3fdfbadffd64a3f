"""One worker's share of a run, and the result file that tells of it."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from nuke_tui.domain.duplicates import identity
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.state import State
from nuke_tui.domain.sweep.results import (
    AppliedFix,
    CrossEntry,
    FailedFix,
    OwnEntry,
    WorkerResult,
    WorkerStatus,
    left_to_a_person,
)
from nuke_tui.domain.sweep.tasks import WorkerTask, slug
from nuke_tui.domain.usage import Usage
from nuke_tui.engine.desk import Desk
from nuke_tui.engine.filing import Filing
from nuke_tui.workflows.worker.categories import category_of

_OWN_WORDS = {"lens", "fix", "auto_fixable", "fix_confidence"}


def timestamp(seconds: float | None = None) -> str:
    moment = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


@dataclass
class Sheet:
    """It holds what this worker would have had on a machine of its own, even where four share one ledger."""

    state: State
    desk: Desk
    task: WorkerTask
    filings: Sequence[Filing] = ()
    applied: list[AppliedFix] = field(default_factory=list)
    failed: list[FailedFix] = field(default_factory=list)
    status: WorkerStatus = "in_progress"
    _writing: asyncio.Lock = field(default_factory=asyncio.Lock)

    def owns(self, finding: Finding) -> bool:
        return any(category.name == category_of(finding.lens) for category in self.task.categories)

    def reported(self) -> list[Finding]:
        """Its findings, under the lens that it gave them, and those of the analyzers in its categories."""
        name = self.task.worker
        said = {identity(c): c for filing in self.filings if filing.author == name for c in filing.reading.candidates}
        findings = [
            finding.model_copy(update=own.model_dump(include=_OWN_WORDS))
            if (own := said.get(identity(finding)))
            else finding
            for finding in self.state.findings.values()
            if name in finding.authors or (finding.by_analyzer and self.owns(finding))
        ]
        return sorted(findings, key=lambda finding: (finding.path, finding.line, finding.title))

    def named(self) -> dict[str, Finding]:
        """What it reported, by the ids of its result file."""
        numbers: Counter[str] = Counter()
        named = {}
        for finding in self.reported():
            kind = slug(category_of(finding.lens)) if self.owns(finding) else "xcat"
            kind = "rejected" if finding.verdict is Verdict.REJECTED else kind
            numbers[kind] += 1
            named[f"{self.task.worker}-{kind}-{numbers[kind]:03d}"] = finding
        return named

    def unread(self) -> list[str]:
        if 1 not in self.state.rounds:
            return list(self.state.plan.files)
        packs = (pack for seat, pack in self.state.rounds[1].unread() if seat.name == self.task.worker)
        return sorted({path for pack in packs for path in pack.paths})

    @property
    def whole(self) -> bool:
        return not self.unread() and all(finding.verdict is not Verdict.UNJUDGED for finding in self.reported())

    async def write(self, status: WorkerStatus | None = None, error: str | None = None) -> WorkerResult:
        # A thread cannot be cancelled, so the lock is held to its end: an older result never overwrites a newer one.
        async def in_turn() -> WorkerResult:
            async with self._writing:
                result = self._result(error)
                await asyncio.to_thread(self.desk.write, self.desk.result_file(self.task.agent), result)
                return result

        self.status = status or self.status
        return await asyncio.shield(in_turn())

    def _result(self, error: str | None) -> WorkerResult:
        task, state = self.task, self.state
        own, cross, rejected = [], [], []
        for name, finding in self.named().items():
            if finding.verdict is Verdict.REJECTED:
                rejected.append(_own_entry(name, finding))
            elif self.owns(finding):
                own.append(_own_entry(name, finding))
            else:
                category = category_of(finding.lens)
                note = f"It belongs to {category}, so this worker does not fix it."
                cross.append(CrossEntry(**_entry(name, finding), target_category=category, note=note))
        alone = state.workflow == "worker"
        agents = (agent for agent in state.agents.values() if alone or agent.id.startswith(task.worker))
        return WorkerResult(
            agent=task.agent,
            status=self.status,
            started_at=timestamp(state.started),
            completed_at=None if self.status == "in_progress" else timestamp(),
            branch=task.branch,
            categories_audited=[category.name for category in task.audited],
            categories_not_applicable={c.name: c.not_applicable for c in task.categories if c.not_applicable},
            findings=own,
            cross_category_findings=cross,
            rejected_findings=rejected,
            fixes_applied=self.applied,
            fixes_failed=self.failed,
            sweep_id=task.sweep_id,
            run=state.name,
            error=error,
            unread=self.unread(),
            usage=sum((agent.usage for agent in agents), Usage()),
        )


def _entry(name: str, finding: Finding) -> dict[str, Any]:
    place = {"file": finding.path, "line": finding.line}
    about = {"severity": finding.severity, "title": finding.title, "description": " ".join(finding.trace)}
    return {"id": name, "finding": finding} | place | about


def _own_entry(name: str, finding: Finding) -> OwnEntry:
    return OwnEntry(
        **_entry(name, finding),
        category=category_of(finding.lens),
        auto_fixable=finding.auto_fixable,
        fix_confidence=finding.fix_confidence,
        fix_command=finding.fix,
        reason_not_fixable=left_to_a_person(finding),
    )
