"""The engines that review: LiteLLM models, and agents' own programs."""

import asyncio
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nuke_tui.agents.catalog import check_keys
from nuke_tui.agents.loop import AgentError
from nuke_tui.agents.replies import SUBMIT, Reply
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.modes import Tier
from nuke_tui.engine.run import Run
from nuke_tui.repo.exclusions import patterns
from nuke_tui.repo.secrets import SECRET_VARIABLE
from nuke_tui.repo.source import Source
from nuke_tui.resources import table
from nuke_tui.resources.templates import render
from nuke_tui.settings.schema import Settings
from nuke_tui.workflows.quell.programs import PROGRAMS, Program

TRI = "tri"


def program_for(settings: Settings, engine: str | None) -> Program | None:
    """A `[models.NAME]` table of the same name wins."""
    return None if engine in settings.models else PROGRAMS.get(engine or "")


def choose_engines(asked: Sequence[str], settings: Settings) -> list[str]:
    """One that is named and missing is an error: the review would be thinner than was asked for."""
    if TRI in asked:
        models = (settings.model_name(tier) for tier in reversed(Tier))
        present = (name for name, program in PROGRAMS.items() if program.path)
        named = (name for name in asked if name != TRI)
        asked = list(dict.fromkeys(filter(None, (*named, *present, *models))))[: max(3, len(asked) - 1)]
    for name in asked:
        if (program := program_for(settings, name)) and not program.path:
            raise NukeError(f"The engine {name} is not on the PATH. `npm install -g {program.package}` installs it.")
    check_keys(settings, list(asked))
    return list(dict.fromkeys(asked))


def seat_names(engines: Sequence[str]) -> list[str]:
    """Short, distinct, and fit for a request header."""
    short = [re.sub(r"[^A-Za-z0-9]+", "-", engine.rpartition("/")[2]).strip("-") or "engine" for engine in engines]
    return [name if short.count(name) == 1 else f"{name}-e{at}" for at, name in enumerate(short, 1)]


@dataclass
class ProgramEngine:
    """Answers the dispatcher's calls with a program, which reads a masked copy of the code and never the checkout."""

    run: Run
    program: Program
    copy: Path

    def serve(self) -> None:
        model = self.run.crew.model(self.program.name)
        model.cache = model.cache_marks = False
        self.run.crew.calls.programs[model.name] = self.complete

    async def complete(self, params: dict[str, Any], timeout: float, _: Callable[[str], None]) -> Reply:
        program = self.program
        schema = next(tool["function"]["parameters"] for tool in params["tools"] if tool["function"]["name"] == SUBMIT)
        env = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(program.variables) or not (SECRET_VARIABLE.search(name) or name.startswith("GIT_"))
        }
        prompt = render("prompts/reviewer-program.md", messages=params["messages"])
        try:
            return await program.ask(prompt, schema, self.copy, env | {"PWD": str(self.copy)}, timeout)
        except AgentError as error:
            raise AgentError(self.run.masker.mask(str(error))) from None


async def masked_copy(run: Run, source: Source) -> TemporaryDirectory[str]:
    """Every readable file, less those from which a program would take instructions or settings."""
    withheld = patterns(table("quell")["programs"]["withheld"])
    whole = Source(source.tree, run.masker, dict(source.texts))
    paths = await whole.load(path for path in source.tree.paths if not withheld.match_file(path))
    folder = TemporaryDirectory(prefix="nuke-review-")

    def write() -> None:
        for path in paths:
            file = Path(folder.name, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(whole.texts[path], encoding="utf-8", errors="replace")

    await asyncio.to_thread(write)
    return folder
