"""The scout and the researcher, side by side. An audit can do without either, and says when it had to."""

import asyncio
from contextlib import suppress
from datetime import date
from typing import TypeVar

from nuke_tui.agents.loop import AgentError, WholeReport
from nuke_tui.domain.events.run import ReconFinished
from nuke_tui.domain.modes import Mode
from nuke_tui.domain.plan import Context
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import lines_of
from nuke_tui.engine.crew import Job
from nuke_tui.engine.purse import READING_SHARE
from nuke_tui.engine.reader_tools import Reader
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.engine.together import together
from nuke_tui.repo.listing import within
from nuke_tui.repo.source import aside
from nuke_tui.resources.templates import render
from nuke_tui.workflows.audit.repo_map import load_map, map_stamp, save_map

# Every auditor's request carries these notes, so they are kept short.
_NOTE_CHARACTERS = 2000
_SHARE = READING_SHARE / 3


class _Scouting(Record):
    conventions: str = ""
    architecture: str = ""


class _Research(Record):
    quality_bar: str = ""


N = TypeVar("N", _Scouting, _Research)


class _Notes(WholeReport[N]):
    """Prose will do here: nothing is counted as read or judged on the strength of it."""

    def take_prose(self, text: str) -> bool:
        if text := text.rpartition("</think>")[2].strip():
            self.accepted = self.kind.model_validate({list(self.kind.model_fields)[-1]: text})
        return bool(text)


async def recon(run: Run, ground: Ground, *, fresh: bool, needed: bool) -> None:
    """Where it is not `needed`, because nothing is left to read, it takes only what costs nothing."""
    if run.state.context:
        return
    stack = run.state.plan.stack
    guides = {path: ground.source.texts[aside("guide", path)] for path in stack.instructions}
    stamp = map_stamp(stack, guides, ground.source.tree)
    if not fresh and (context := await asyncio.to_thread(load_map, run.root, stamp)):
        run.emit(ReconFinished(context=context))
        return
    if not needed:
        return

    scouted, researched = await together([_scout(run, ground, guides), _research(run)])
    if run.crew.calls.halted:
        return
    # Without a scout, the instruction files speak for themselves.
    context = Context.model_validate({"conventions": _short("\n".join(guides.values()))} | scouted | researched)
    run.emit(ReconFinished(context=context))
    if scouted and researched:
        await asyncio.to_thread(save_map, run.root, stamp, run.state.plan, context)


def _short(text: str) -> str:
    return within((line[: _NOTE_CHARACTERS - 1] for line in lines_of(text.strip())), _NOTE_CHARACTERS)


async def _scout(run: Run, ground: Ground, guides: dict[str, str]) -> dict[str, object]:
    plan, source = run.state.plan, ground.source
    tier = Mode(plan.mode).rules.scout
    room = min(run.crew.model(tier).room, 120_000)
    readme = await source.load([path for path in source.tree.paths if path.lower().startswith("readme")][:1])
    texts = guides | {path: source.texts[path] for path in readme + await source.load(plan.stack.manifests[:3])}
    files = sorted(source.tree.paths, key=lambda path: (path.count("/"), path))
    job = Job(
        role="scout",
        id="scout",
        model=tier,
        system=render("prompts/scout.md"),
        task=render(
            "prompts/scout-task.md",
            stack=plan.stack,
            files=within(files, room // 20),
            texts={path: within(lines_of(text), room // 3 // len(texts)) for path, text in texts.items()},
        ),
        report=lambda: _Notes(_Scouting),
        tools=Reader(source, room).tools,
        share=_SHARE,
        max_steps=8,
    )
    try:
        return {name: _short(text) for name, text in await run.crew.ask(job) if text} | {"searched_web": False}
    except AgentError as error:
        _went_without(run, "scout", error)
        return {}


async def _research(run: Run) -> dict[str, object]:
    """The researcher has no tools, so all that it can send to a search engine is the stack's names and versions."""
    plan = run.state.plan
    tier = Mode(plan.mode).rules.researcher

    async def ask(name: str, search: bool) -> dict[str, object]:
        job = Job(
            role="researcher",
            id=name,
            model=tier,
            system=render("prompts/researcher.md", search=search, year=date.today().year),
            task=render("prompts/researcher-task.md", stack=plan.stack),
            report=lambda: _Notes(_Research),
            seat="researcher",
            share=_SHARE,
            max_steps=4,
            web_search=search,
        )
        return {"quality_bar": _short((await run.crew.ask(job)).quality_bar), "searched_web": search}

    if run.crew.model(tier).web_search and "researcher" not in run.state.agents:
        with suppress(AgentError):
            return await ask("researcher-web", search=True)
    try:
        return await ask("researcher", search=False)
    except AgentError as error:
        _went_without(run, "researcher", error)
        return {}


def _went_without(run: Run, role: str, error: AgentError) -> None:
    if not run.crew.calls.halted:
        run.note(f"The auditors went without the {role}'s notes: {error}.")
