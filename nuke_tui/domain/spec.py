"""The fix spec: tasks in phases, in batches that share no file."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import Field

from nuke_tui.domain.findings import Filled, Finding, numbered
from nuke_tui.domain.grounding import occurrences
from nuke_tui.domain.record import Record

PHASES = {
    "structure": "Structural moves and renames",
    "architecture": "Shared logic and architecture",
    "local": "Local fixes",
    "tests": "Tests",
    "docs": "Docs and clean-up",
}
_PASSAGE_MARGIN = 2


class Accept(Record):
    """A check that a program can make. `text` is literal, and white space in it does not count."""

    kind: Literal["present", "absent", "count", "path", "no-path", "test"]
    path: Filled
    text: str = ""
    count: int = 0

    def holds(self, content: str | None) -> bool:
        """Whether it holds of the file's content, None being no file. Running a named test is up to the gates."""
        if self.kind in ("path", "no-path"):
            return (content is not None) == (self.kind == "path")
        found = occurrences(self.text.rpartition("::")[2] if self.kind == "test" else self.text, content or "")
        return found == self.count if self.kind == "count" else (found == 0) == (self.kind == "absent")


class Task(Record):
    findings: list[str] = Field(min_length=1)
    title: Filled
    files: list[Filled] = Field(min_length=1)
    change: Filled
    accept: list[Accept] = Field(min_length=1)
    id: str = ""
    drafted: bool = False
    """Made by code from the finding's own fix and quote, and not by the architect."""


class Phase(Record):
    title: str
    batches: list[list[Task]]
    unverified: list[str]


class Spec(Record):
    phases: list[Phase]
    review: str = ""
    problems: list[str] = []

    @property
    def tasks(self) -> list[Task]:
        return [task for phase in self.phases for batch in phase.batches for task in batch]

    @property
    def objections(self) -> dict[str, list[str]]:
        """The reviewer's open problems, by the first task that each names. Under "" are those that name none."""
        ids = {task.id for task in self.tasks}
        found: dict[str, list[str]] = {}
        for problem in self.problems:
            named = (name for name in re.findall(r"\bT-\d+", problem) if name in ids)
            found.setdefault(next(named, ""), []).append(problem)
        return found


def draft_task(finding: Finding, lines: Sequence[str]) -> Task:
    """The Accept names the passage around the quote, since a right fix may add a line and keep the quoted one."""
    passage = "\n".join(lines[max(0, finding.line - 1 - _PASSAGE_MARGIN) : finding.line + _PASSAGE_MARGIN])
    accept = Accept(kind="absent", path=finding.path, text=passage.strip("\n") or finding.sites[0].quote)
    return Task(
        findings=[finding.id],
        title=finding.title,
        files=finding.paths,
        change=finding.fix,
        accept=[accept],
        drafted=True,
    )


def joined(tasks: Sequence[Task]) -> dict[str, Task]:
    """Tasks that share a finding as one, under the first one's id: half a fix would not pass a validator."""
    result = {}
    for group in disjoint_groups(task.findings for task in tasks):
        parts = [tasks[at] for at in group]
        result[parts[0].id] = parts[0].model_copy(
            update={
                "findings": list(dict.fromkeys(name for part in parts for name in part.findings)),
                "files": list(dict.fromkeys(path for part in parts for path in part.files)),
                "change": "\n".join(part.change for part in parts),
                "accept": [check for part in parts for check in part.accept],
            }
        )
    return result


def arrange(tasks: list[Task], unverified: list[Finding], phase_of: dict[str, str]) -> list[Phase]:
    """Number the tasks and put them in order. `phase_of` gives the phase of each finding's id."""
    order = list(PHASES)
    placed: dict[str, list[Task]] = {name: [] for name in order}
    for task in tasks:
        placed[min((phase_of[name] for name in task.findings), key=order.index)].append(task)
    first_touch = {path: name for name in reversed(order) for task in placed[name] for path in task.files}
    routed: dict[str, list[str]] = {name: [] for name in order}
    for finding in unverified:
        routed[first_touch.get(finding.path, phase_of[finding.id])].append(finding.id)

    numbers = iter(range(1, len(tasks) + 1))
    phases = []
    for name in order:
        batches = [
            [placed[name][at].model_copy(update={"id": numbered("T", next(numbers))}) for at in group]
            for group in disjoint_groups(task.files for task in placed[name])
        ]
        if batches or routed[name]:
            phases.append(Phase(title=PHASES[name], batches=batches, unverified=routed[name]))
    return phases


def disjoint_groups(file_lists: Iterable[Iterable[str]]) -> list[list[int]]:
    """The lists' positions, grouped so that no file belongs to two groups."""
    parent: list[int] = []

    def root(at: int) -> int:
        while parent[at] != at:
            parent[at] = parent[parent[at]]
            at = parent[at]
        return at

    owner: dict[str, int] = {}
    for at, files in enumerate(file_lists):
        parent.append(at)
        for path in files:
            parent[root(at)] = root(owner.setdefault(path, at))
    groups: dict[int, list[int]] = {}
    for at in range(len(parent)):
        groups.setdefault(root(at), []).append(at)
    return list(groups.values())
