"""The architect's report, and the mechanical rules that code holds it to."""

from collections.abc import Collection
from typing import Any

from pydantic import ValidationError

from nuke_tui.agents.loop import Receipt, Report
from nuke_tui.agents.schemas import fault_in, schema_of
from nuke_tui.domain.record import Record
from nuke_tui.domain.spec import Task
from nuke_tui.domain.text import counted
from nuke_tui.engine.readings import listed
from nuke_tui.repo.source import Source


class Tasks(Record):
    tasks: list[Task]
    more: bool = False


class TasksReport(Report[Tasks]):
    """A finding that is left without a valid task gets one drafted by code, so any report is a whole one."""

    kind = Tasks

    def __init__(self, source: Source, ids: Collection[str]) -> None:
        self._source = source
        self._ids = ids
        self._tasks: list[Task] = []

    @property
    def schema(self) -> dict[str, Any]:
        return schema_of(Tasks, ("id", "drafted"))

    async def take(self, submitted: dict[str, Any]) -> Receipt:
        faults = []
        for number, raw in enumerate(listed(submitted, "tasks") or (), 1):
            try:
                task = Task.model_validate(raw)
                fault = await self._fault_in(task)
            except ValidationError as error:
                fault = fault_in(error)
            if fault:
                faults.append(f"task {number}: {fault}")
            elif task not in self._tasks:
                self._tasks.append(task)
        return Receipt(fault="\n".join(faults) or None, more=submitted.get("more") is True)

    async def _fault_in(self, task: Task) -> str | None:
        source = self._source
        if unknown := [name for name in task.findings if name not in self._ids]:
            return f"{unknown[0]} is not one of your findings"
        for path in task.files:
            if path != source.tree.relative(path) or path.startswith(("/", "../")) or ".git" in path.split("/"):
                return f"{path} must be a plain path inside the repository"
        if strays := [check.path for check in task.accept if check.path not in task.files]:
            return f"an Accept is about {strays[0]}, which is not among the task's files"
        if any(not check.text.strip() for check in task.accept if "path" not in check.kind):
            return "an Accept has no text"
        await source.load(task.files)
        if all(check.holds(source.texts.get(check.path)) for check in task.accept):
            return "every Accept already holds, so none would show that the change was made"
        return None

    def result(self) -> Tasks:
        return Tasks(tasks=self._tasks)

    def describe(self, result: Tasks) -> str:
        return counted(len(result.tasks), "task")
