"""Freezing a run's input, and getting it back on `resume`."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from nuke_tui.domain.changes import Change
from nuke_tui.domain.events.run import Planned
from nuke_tui.domain.memory import Dismissal
from nuke_tui.domain.packs import Span
from nuke_tui.domain.questions import Question
from nuke_tui.domain.record import Record
from nuke_tui.engine.preflight import Preflight, Prepared, Terrain
from nuke_tui.engine.run import Run
from nuke_tui.repo.analyzers import Analysis, analyze
from nuke_tui.repo.secrets import Leak
from nuke_tui.repo.source import Source, aside
from nuke_tui.repo.tree import Tree

PLAN_QUESTION = "plan"


class Survey(Record):
    revision: str | None
    terrain: Terrain
    changes: dict[str, Change]
    leaks: list[Leak]
    dismissals: list[Dismissal] = []


@dataclass
class Ground:
    """What agents stand on: the frozen text, and what is known of its shape."""

    source: Source
    survey: Survey

    @property
    def texts(self) -> dict[str, str]:
        """The files in scope."""
        return {span.path: self.source.texts[span.path] for span in self.survey.terrain.spans}

    def spans_of(self, path: str) -> list[Span]:
        """The lines of a file that are in scope."""
        return self._spans.get(path, [])

    @cached_property
    def _spans(self) -> dict[str, list[Span]]:
        spans: dict[str, list[Span]] = {}
        for span in self.survey.terrain.spans:
            spans.setdefault(span.path, []).append(span)
        return spans


async def freeze(preflight: Preflight, source: Source) -> Ground:
    scope = preflight.scope
    skills = {skill.path: skill.name for skill in preflight.stack.skills}
    guides = {
        aside("skill", skills[path]) if path in skills else aside("guide", path): text
        for path, text in preflight.guides.items()
    }
    bases = {aside("base", path): text for path, text in scope.old_texts.items()}
    leaks = await source.freeze(scope.texts | guides | bases)
    deleted = {path for path, change in scope.changes.items() if change.status == "deleted"}
    leaks = [leak for leak in leaks if leak.path in scope.texts and leak.path not in deleted]
    survey = Survey(
        revision=scope.tree.revision,
        terrain=preflight.terrain,
        changes=scope.changes,
        leaks=leaks,
        dismissals=preflight.dismissals,
    )
    return Ground(source, survey)


async def frozen_input(run: Run, prepare: Callable[[], Prepared]) -> Ground:
    """`prepare` is called only for a run that was killed before its input was stored."""
    if survey := run.steps.get("survey", Survey):
        tree = await asyncio.to_thread(Tree, run.root, survey.revision)
        return Ground(Source(tree, run.masker, await run.archive.files(), run.archive.put_files), survey)
    prepared, run.prepared = run.prepared, None
    if prepared is None:
        prepared = await asyncio.to_thread(prepare)
        run.emit(Planned(plan=prepared.plan.model_copy(update={"budget": run.state.budget or prepared.plan.budget})))
    assert prepared.preflight
    source = Source(prepared.preflight.scope.tree, run.masker, keep=run.archive.put_files)
    ground = await freeze(prepared.preflight, source)
    run.steps.put("survey", ground.survey)
    return ground


def plan_question(run: Run) -> Question:
    title = f"Start this {run.state.workflow}?"
    return Question(key=PLAN_QUESTION, kind="plan", title=title, body=run.state.plan.confirm or "", routine=True)


async def plan_approved(run: Run) -> bool:
    return run.state.plan.confirm is None or (await run.questions.ask(plan_question(run))).yes


async def analysis_of(run: Run, ground: Ground, key: str = "analysis") -> Analysis:
    survey = ground.survey
    gone = {path for path, change in survey.changes.items() if change.status == "deleted"}
    texts = {path: text for path, text in ground.texts.items() if path not in gone}
    analysis = await run.steps.once(
        key, Analysis, lambda: asyncio.to_thread(analyze, texts, survey.terrain.graph, survey.leaks)
    )
    for failure in analysis.failures:
        run.note(failure)
    return analysis
