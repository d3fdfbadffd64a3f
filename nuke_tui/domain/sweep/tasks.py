"""What the coordinator writes: `config.json` and a task file for each worker."""

import re
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from nuke_tui.domain.plan import Gate
from nuke_tui.domain.record import Record

WORKERS = range(4)
"""In the order of merging."""
FOLDER = ".audit"
COMBINED = "combined"
SECURITY = "Security"

# These files travel between machines, and what they name ends up in paths and in git's arguments.
Commit = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{7,64}$")]
SweepName = Annotated[str, StringConstraints(pattern=r"^\d{8}(-\d+)?$")]
Number = Annotated[int, Field(ge=0, lt=len(WORKERS))]


def worker_name(number: int) -> str:
    return f"agent-{number}"


def worker_branch(number: int, sweep: str) -> str:
    return f"audit/{worker_name(number)}-{sweep}"


def combined_branch(sweep: str) -> str:
    return f"audit/{sweep}"


def slug(category: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", category.lower()))


class Sweep(Record):
    """What the configuration and every task say alike."""

    audit_date: str
    name: SweepName
    """The date, with a suffix from the day's second sweep on."""
    sweep_id: str = Field(pattern=r"^\w+$")
    """Tells this sweep from one of the same name in another clone."""
    base_branch: str
    base_commit: Commit
    fix_mode: bool
    publish: bool = False
    exclude: list[str] = []
    gates: list[Gate] = []


class Place(Record):
    agent: Number
    dir: str
    branch: str


class Config(Sweep):
    started_at: str
    agent_count: int = len(WORKERS)
    scope: str = "entire repo"
    repo_dir: str
    epic_issue: int | None = None
    worktrees: list[Place]
    run: str = ""


class Category(Record):
    name: str
    instructions: str
    lenses: list[str]
    patterns_reference: str = ""
    not_applicable: str | None = None
    """Why nobody reads for it in this repository."""


class WorkerTask(Sweep):
    agent: Number
    branch: str
    merge_priority: int
    categories: list[Category]
    max_fixes: int | None = Field(None, ge=0)
    fix_reference: str
    verification_commands: dict[str, str]
    finding_format: dict[str, str | int | bool]
    commit_format: str = "audit({category}): {brief title}"
    project_claude_md: str | None = None

    @model_validator(mode="after")
    def _keeps_to_its_branch(self) -> Self:
        if self.branch != (own := worker_branch(self.agent, self.name)):
            raise ValueError(f"the branch must be {own}")
        return self

    @property
    def worker(self) -> str:
        return worker_name(self.agent)

    @property
    def audited(self) -> list[Category]:
        return [category for category in self.categories if not category.not_applicable]

    def commit_message(self, category: str, title: str) -> str:
        return self.commit_format.replace("{category}", slug(category)).replace("{brief title}", title)
