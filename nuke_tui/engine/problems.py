"""The report of an agent that checks another's work: a list of problems, and none is a pass."""

import json
from typing import Any

from nuke_tui.agents.loop import Receipt, WholeReport
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import counted
from nuke_tui.engine.readings import listed


class Problems(Record):
    problems: list[str]


class ProblemsReport(WholeReport[Problems]):
    def __init__(self) -> None:
        super().__init__(Problems)

    async def take(self, submitted: dict[str, Any]) -> Receipt:
        problems = listed(submitted, "problems")
        # A problem that comes as an object is still a problem.
        texts = problems and [one if isinstance(one, str) else json.dumps(one) for one in problems]
        return await super().take({"problems": texts})

    def describe(self, result: Problems) -> str:
        return counted(len(result.problems), "problem") if result.problems else "passed"
