"""The texts of the epic, the pull request and the issues."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nuke_tui.domain.findings import Finding
from nuke_tui.domain.sweep.collection import Posted, Verification
from nuke_tui.domain.sweep.tasks import Sweep, slug
from nuke_tui.resources.templates import render

EPIC, PULL_REQUEST = "epic", "pull-request"
_ROOM = 60_000
"""GitHub refuses a text of more than 65,536 characters."""


class Post(NamedTuple):
    key: str
    title: str
    body: str


def _listed(template: str, findings: Sequence[Finding]) -> str:
    parts: list[str] = []
    room = _ROOM
    for finding in findings:
        part = render(f"reports/sweep/{template}", finding=finding)
        if (room := room - len(part) - 1) < 0:
            return "\n".join([*parts, f"{len(findings) - len(parts)} more are in the run's `findings.md`.\n"])
        parts.append(part)
    return "\n".join(parts)


def epic(sweep: Sweep, outcome: str = "", posts: Mapping[str, Posted] | None = None) -> Post:
    body = render("reports/sweep/epic.md", sweep=sweep, outcome=outcome, posts=(posts or {}).values())
    return Post(EPIC, f"Audit {sweep.name}", body)


def pull_request(sweep: Sweep, fixed: Sequence[Finding], gates: Verification, epic_issue: int | None) -> Post:
    fixes = _listed("fixed.md", fixed)
    body = render("reports/sweep/pull-request.md", sweep=sweep, fixes=fixes, gates=gates, epic=epic_issue)
    return Post(PULL_REQUEST, f"Fixes from audit {sweep.name}", body)


def issue(sweep: Sweep, category: str, findings: Sequence[Finding], epic_issue: int | None) -> Post:
    body = render("reports/sweep/issue.md", sweep=sweep, findings=_listed("open.md", findings), epic=epic_issue)
    return Post(f"issue-{slug(category)}", f"Audit {sweep.name}: {category}", body)
