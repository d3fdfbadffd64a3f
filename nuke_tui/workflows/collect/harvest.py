"""What a collection came to: its archive, and the texts for GitHub."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from nuke_tui.domain.findings import Disposition, Finding, Verdict
from nuke_tui.domain.ranking import ranked
from nuke_tui.domain.sweep.collection import History, Posted, Verification
from nuke_tui.domain.sweep.pooling import Pooled
from nuke_tui.domain.sweep.results import WorkerResult, by_severity
from nuke_tui.domain.sweep.tasks import WORKERS, Config, combined_branch, worker_name
from nuke_tui.domain.text import counted, some
from nuke_tui.workflows.collect import posts
from nuke_tui.workflows.collect.posts import EPIC, PULL_REQUEST, Post
from nuke_tui.workflows.worker.categories import first_lenses, owner_of
from nuke_tui.workflows.worker.sheet import timestamp


@dataclass
class Harvest:
    config: Config
    results: Mapping[int, WorkerResult]
    left_out: Mapping[int, str]
    """The workers that did not finish, each with its standing."""
    pooled: Mapping[str, Pooled]
    ledger: Mapping[str, Finding]
    applied: set[str]
    verification: Verification | None
    """None when there was nothing to merge."""
    public: bool

    @property
    def findings(self) -> list[Finding]:
        return ranked(self.ledger[key] for key in self.pooled if self.ledger[key].verdict is not Verdict.REJECTED)

    @property
    def failed(self) -> list[Finding]:
        """Those that a worker tried to fix and could not."""
        return [f for f in self.findings if f.open and self.pooled[f.key].failures and not self.pooled[f.key].fixes]

    def _shown(self, disposition: Disposition) -> list[Finding]:
        hidden = {key for key, one in self.pooled.items() if self.public and one.sensitive}
        judged = (finding for finding in self.findings if finding.verdict is not Verdict.UNJUDGED)
        return [finding for finding in judged if finding.disposition is disposition and finding.key not in hidden]

    def pull_request(self) -> Post | None:
        if self.verification is None or self.verification.state == "red":
            return None
        fixed = self._shown(Disposition.FIXED)
        return posts.pull_request(self.config, fixed, self.verification, self.config.epic_issue)

    def issues(self) -> list[Post]:
        """One for each category that leaves something to a person."""
        groups: dict[str, list[Finding]] = {}
        for finding in self._shown(Disposition.OPEN):
            groups.setdefault(self.pooled[finding.key].category, []).append(finding)
        return [posts.issue(self.config, name, group, self.config.epic_issue) for name, group in groups.items()]

    def epic(self, posted: Mapping[str, Posted]) -> Post:
        fixed, left = (len(self._shown(disposition)) for disposition in (Disposition.FIXED, Disposition.OPEN))
        outcome = f"{counted(fixed, 'finding')} fixed, and {left} left for a person."
        outcome += " Security findings, if there are any, are not listed on a public repository." * self.public
        if self.left_out:
            outcome += f" **Incomplete:** {some(map(worker_name, self.left_out))} did not finish."
        return posts.epic(self.config, outcome, {key: post for key, post in posted.items() if key != EPIC})

    def history(self, posted: Mapping[str, Posted]) -> History:
        config, findings, request = self.config, self.findings, posted.get(PULL_REQUEST)
        issues = [post.number for key, post in posted.items() if key not in (EPIC, PULL_REQUEST)]
        totals = {
            "findings": len(findings),
            "by_severity": by_severity(finding.severity for finding in findings),
            "fixes_applied": len(self.applied),
            "fixes_failed": len(self.failed),
            "fixes_not_merged": sum(bool(one.fixes) and key not in self.applied for key, one in self.pooled.items()),
            "human_review": sum(finding.open for finding in findings),
            "issues_created": len(issues),
        }
        return History(
            audit_date=config.audit_date,
            name=config.name,
            completed_at=timestamp(),
            base_branch=config.base_branch,
            base_commit=config.base_commit,
            combined_branch=combined_branch(config.name) if self.verification else None,
            pr_number=request.number if request else None,
            pr_url=request.url if request else None,
            epic_issue=config.epic_issue,
            agents=list(map(self._agent, WORKERS)),
            totals=totals,
            downstream_issues=issues,
            categories=self._categories(),
            verification=self.verification,
            findings=list(map(self._entry, findings)),
        )

    def _agent(self, number: int) -> dict[str, int | str]:
        result = self.results.get(number)
        status = (
            "not started"
            if result is None
            else "failed"
            if result.finished and number in self.left_out
            else result.status
        )
        fixes = sum(number in self.pooled[key].fixes for key in self.applied)
        return {"agent": number, "status": status, "findings": len(result.findings) if result else 0, "fixes": fixes}

    def _categories(self) -> dict[str, int | str]:
        counts = Counter(self.pooled[finding.key].category for finding in self.findings)
        absent = {name: why for r in self.results.values() for name, why in r.categories_not_applicable.items()}

        def standing(name: str) -> int | str:
            if owner_of(name) in self.left_out:
                return f"not finished ({counts[name]} so far)"
            return f"does not apply: {absent[name]}" if name in absent and not counts[name] else counts[name]

        return {name: standing(name) for name in first_lenses()}

    def _entry(self, finding: Finding) -> dict[str, object]:
        one = self.pooled[finding.key]
        place = {"file": finding.path, "line": finding.line}
        about = finding.model_dump(mode="json", include={"id", "severity", "title", "verdict"})
        return (
            about | place | {"category": one.category, "disposition": finding.disposition.value, "worker_ids": one.ids}
        )
