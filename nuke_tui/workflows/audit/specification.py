"""Writing the fix spec: code builds the skeleton, the architect the tasks that matter most, and a reviewer checks."""

import asyncio
from itertools import count

from nuke_tui.agents.loop import AgentError
from nuke_tui.domain.events.run import SpecWritten
from nuke_tui.domain.findings import Verdict
from nuke_tui.domain.modes import Mode
from nuke_tui.domain.ranking import ranked
from nuke_tui.domain.spec import Phase, Spec, Task, arrange, draft_task
from nuke_tui.domain.text import counted, digest
from nuke_tui.engine.briefing import background
from nuke_tui.engine.crew import Job
from nuke_tui.engine.material import cited_text
from nuke_tui.engine.problems import ProblemsReport
from nuke_tui.engine.reader_tools import Reader
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.resources.lenses import all_lenses
from nuke_tui.resources.templates import render
from nuke_tui.workflows.audit.tasks import TasksReport

_ARCHITECTS_SHARE = 50
_CITED_CHARACTERS = 120_000


async def write_spec(run: Run, ground: Ground, mode: Mode, with_architect: bool, reused: list[Task]) -> list[Task]:
    """Gives the tasks that need no further work. A draft is logged first, so there is a spec whatever happens."""
    writing = _Writing(run, ground, mode, reused)
    taken_over = "Its foremost tasks come from an earlier audit of the same code."
    await writing.log(taken_over if writing.reused else "Drafted by code from the ledger, with no architect.")
    if not (with_architect and writing.foremost):
        return writing.reused
    problems: list[str] = []
    try:
        for cycle in count(1):
            if not await writing.revise(cycle, problems) and cycle > 1:
                await writing.log(f"{counted(len(problems), 'problem')} left, which the architect kept.", problems)
                break
            await writing.log("Not reviewed.")
            problems = await writing.review(cycle)
            verdict = f"{counted(len(problems), 'problem')} left" if problems else "Passed by the reviewer"
            await writing.log(f"{verdict} after {counted(cycle, 'cycle')}.", problems)
            if not problems or cycle == mode.rules.spec_cycles:
                break
    except AgentError as error:
        run.note(f"The spec covers every finding, but its architect or reviewer did not finish: {error}.")
        return writing.reused
    return writing.reused + writing.foremost_tasks()


class _Writing:
    def __init__(self, run: Run, ground: Ground, mode: Mode, reused: list[Task]) -> None:
        self._run = run
        self._ground = ground
        self._rules = mode.rules
        self._open = ranked(finding for finding in run.state.findings.values() if finding.open)
        self._confirmed = [finding for finding in self._open if finding.verdict is Verdict.CONFIRMED]
        ids = {finding.id for finding in self._confirmed}
        self.reused = [task for task in reused if ids.issuperset(task.findings)]
        self._written = list(self.reused)
        covered = {name for task in self.reused for name in task.findings}
        self.foremost = [finding for finding in self._confirmed[:_ARCHITECTS_SHARE] if finding.id not in covered]
        # A resumed run with the same findings meets its finished agents; one with others must not.
        self._tag = digest(*sorted(finding.id for finding in self.foremost))[:4]

    async def log(self, review: str, problems: list[str] | None = None) -> None:
        spec = Spec(phases=await asyncio.to_thread(self._phases), review=review, problems=problems or [])
        self._run.emit(SpecWritten(spec=spec))

    def _phases(self) -> list[Phase]:
        covered = {name for task in self._written for name in task.findings}
        drafted = [finding for finding in self._confirmed if finding.id not in covered]
        lines = {path: self._ground.source.lines(path) for path in {finding.path for finding in drafted}}
        phases = {lens.name: lens.phase for lens in all_lenses()}
        return arrange(
            self._written + [draft_task(finding, lines[finding.path]) for finding in drafted],
            [finding for finding in self._open if finding.verdict is Verdict.UNVERIFIED],
            {finding.id: phases.get(finding.lens, "local") for finding in self._open},
        )

    async def revise(self, cycle: int, problems: list[str]) -> bool:
        """Have the architect write the tasks, or mend them. Says whether anything changed."""
        run, ground, findings = self._run, self._ground, self.foremost
        room = run.crew.model(self._rules.architect).room
        report = await run.crew.ask(
            Job(
                role="architect",
                id=f"architect-{cycle}-{self._tag}",
                model=self._rules.architect,
                system=render("prompts/architect.md", **background(run.state, ground)),
                material=await asyncio.to_thread(cited_text, ground, findings, min(_CITED_CHARACTERS, room // 3)),
                task=render(
                    "prompts/architect-task.md", findings=findings, tasks=self.foremost_tasks(), problems=problems
                ),
                report=lambda: TasksReport(ground.source, {finding.id for finding in findings}),
                tools=Reader(ground.source, room).tools,
                seat="architect",
            )
        )
        rewritten = {name for task in report.tasks for name in task.findings}
        kept = [task for task in self._written if rewritten.isdisjoint(task.findings)]
        changed = any(task not in self._written for task in report.tasks)
        # The same tasks in another order would get other numbers than the reviewer's problems call them by.
        if changed:
            self._written = kept + report.tasks
        return changed

    def foremost_tasks(self) -> list[Task]:
        """The spec's tasks for the findings that matter most, with their ids."""
        ids, spec = {finding.id for finding in self.foremost}, self._run.state.spec
        return [task for task in (spec.tasks if spec else ()) if not ids.isdisjoint(task.findings)]

    async def review(self, cycle: int) -> list[str]:
        run = self._run
        job = Job(
            role="spec-reviewer",
            id=f"spec-reviewer-{cycle}-{self._tag}",
            model=self._rules.spec_reviewer,
            system=render("prompts/spec-reviewer.md"),
            task=render("prompts/spec-reviewer-task.md", findings=self.foremost, tasks=self.foremost_tasks()),
            report=ProblemsReport,
            tools=Reader(self._ground.source, run.crew.model(self._rules.spec_reviewer).room).tools,
            seat="spec-reviewer",
        )
        return (await run.crew.ask(job)).problems
