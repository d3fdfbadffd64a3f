"""What the collector writes: its own progress, and the archive."""

from typing import Any, Literal

from nuke_tui.domain.record import Record
from nuke_tui.domain.sweep.tasks import Commit

Stage = Literal["aborted", "begun", "marked"]
"""What the worktree holds: no merge, a person's unfinished one, or a committed one with markers left in it."""


class Posted(Record):
    number: int
    url: str


class Collection(Record):
    """`collection.json`: what one `collect` must tell the next, and git cannot."""

    run: str = ""
    forced: bool = False
    publish: bool = False
    conflicted: list[str] = []
    """Every path that a person has had to resolve."""
    posts: dict[str, Posted] = {}
    inputs: str | None = None
    """Once it is archived: a digest of the results and of the combined branch, as they then were."""


class Halt(Record):
    """A merge that needs a person."""

    agent: int
    others: list[int]
    """The workers already merged that changed the same files."""
    branch: str
    commit: Commit
    paths: list[str]
    message: str
    ours: dict[str, str] = {}
    theirs: dict[str, str] = {}
    """The commits that changed these files on each side, with the keys of the findings that they fix."""
    stage: Stage = "aborted"


class Verification(Record):
    state: Literal["green", "red", "not tested"]
    summary: str
    broken_by: int | None = None
    output: str = ""


class History(Record):
    audit_date: str
    name: str
    completed_at: str
    base_branch: str
    base_commit: str
    combined_branch: str | None
    pr_number: int | None = None
    pr_url: str | None = None
    epic_issue: int | None = None
    agents: list[dict[str, int | str]]
    totals: dict[str, Any]
    downstream_issues: list[int] = []
    categories: dict[str, int | str] = {}
    """How many findings each has, or why it has no count."""
    verification: Verification | None = None
    findings: list[dict[str, Any]] = []
