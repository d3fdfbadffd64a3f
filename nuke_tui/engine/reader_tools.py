"""`read`, `grep` and `outline`. They show the frozen, masked source and nothing else."""

import asyncio
import time
from collections.abc import Callable, Iterable

import regex
from pydantic import Field

from nuke_tui.agents.tools import Tool, ToolError
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import lines_of
from nuke_tui.repo.exclusions import Exclusions
from nuke_tui.repo.listing import listing, signatures, within
from nuke_tui.repo.source import Source, aside

RESULT_CHARACTERS = 24_000
_HIT_CHARACTERS = 200
_MAX_HITS = 60
_SEARCH_SECONDS = 10


class _Read(Record):
    path: str
    start: int | None = None
    end: int | None = None


class _Grep(Record):
    pattern: str = Field(min_length=1)
    path: str = ""


class _Outline(Record):
    path: str = ""


class Reader:
    """One agent's view of the repository. `consulted` is each file that it has been shown a part of."""

    def __init__(self, source: Source, room: int = RESULT_CHARACTERS * 8) -> None:
        """`room` is the characters that fit in one of the agent's requests."""
        self.consulted: set[str] = set()
        self._source = source
        self._limit = min(RESULT_CHARACTERS, room // 8)

    @property
    def tools(self) -> list[Tool]:
        return [
            Tool("read", "Read a file, or its lines from start to end.", _Read, self._read),
            Tool("grep", "Search the repository, or one path in it, by regular expression.", _Grep, self._grep),
            Tool("outline", "List the symbols of a file, or the files of a folder.", _Outline, self._outline),
        ]

    async def _file(self, asked: str) -> str:
        if path := await self._source.find(asked):
            self.consulted.add(path)
            return path
        raise ToolError(f"{asked} is not a readable file of this repository. `outline` lists a folder's files.")

    async def _read(self, asked: _Read) -> str:
        if skill := self._source.texts.get(aside("skill", asked.path.partition("skill:")[2])):
            return within(lines_of(skill), self._limit)
        path = await self._file(asked.path)
        lines = self._source.lines(path)
        start, end = max(1, asked.start or 1), min(len(lines), asked.end or len(lines))
        if start > end:
            raise ToolError(f"{path} has {len(lines)} lines.")
        room, last = self._limit - len(lines[start - 1]), start
        while last < end and (room := room - len(lines[last]) - 1) > 0:
            last += 1
        shown = await asyncio.to_thread(listing, self._source, path, start, last)
        if len(lines[start - 1]) > self._limit:
            return f"{shown[: self._limit]}\n(cut: line {start} is {len(lines[start - 1]):,} characters long)"
        return shown + (f"\n(cut: go on from line {last + 1})" if last < end else "")

    def _under(self, asked: str) -> list[str]:
        tree = self._source.tree
        place = tree.relative(asked or ".")
        paths = [path for path in tree.paths if place in (".", path) or path.startswith(f"{place}/")]
        if not paths:
            raise ToolError(f"There is no {asked} in this repository.")
        # Vendored and generated files would bury the answer, so they are left out unless they are asked for.
        rules = Exclusions([], [place])
        return [path for path in paths if path in self._source.texts or path == place or not rules.by_name(path)]

    async def _grep(self, asked: _Grep) -> str:
        try:
            pattern = regex.compile(asked.pattern, regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError) as error:
            raise ToolError(f"The pattern is not a regular expression: {error}") from error
        source = self._source

        def text_of(path: str) -> str:
            return source.texts.get(path) or source.tree.optional_text(path) or ""

        # The first pass only picks files. What is shown comes from the second, over their masked text.
        picked = await asyncio.to_thread(lambda: _search(pattern, self._under(asked.path), text_of))
        paths = await source.load(path for path, _ in picked)
        hits = await asyncio.to_thread(_search, pattern, paths, source.texts.__getitem__)
        self.consulted.update(path for path, _ in hits)
        more = ["(cut: there are more matches; narrow the pattern or the path)"] * (len(hits) > _MAX_HITS)
        return within([f"{path}:{row}" for path, row in hits[:_MAX_HITS]] + more, self._limit) or "No match."

    async def _outline(self, asked: _Outline) -> str:
        if self._source.tree.relative(asked.path) not in self._source.tree:
            return within(await asyncio.to_thread(self._under, asked.path), self._limit // 2)
        path = await self._file(asked.path)
        return await asyncio.to_thread(within, signatures(self._source, path), self._limit) or "No symbols."


def _search(
    pattern: "regex.Pattern[str]", paths: Iterable[str], text_of: Callable[[str], str]
) -> list[tuple[str, str]]:
    """Each matching line as (path, row), stopping one past the most that are shown."""
    deadline = time.monotonic() + _SEARCH_SECONDS
    hits: list[tuple[str, str]] = []
    for path in paths:
        text, at = text_of(path), 0
        while at < len(text) and len(hits) <= _MAX_HITS:
            try:
                match = pattern.search(text, at, concurrent=True, timeout=max(0.1, deadline - time.monotonic()))
            except TimeoutError:
                raise ToolError("The search took too long. Use a simpler pattern.") from None
            if match is None:
                break
            start, end = text.rfind("\n", 0, match.start()) + 1, text.find("\n", match.start())
            end = len(text) if end < 0 else end
            line = text[start:end].strip()
            if len(line) > _HIT_CHARACTERS:
                near = max(start, match.start() - _HIT_CHARACTERS // 2)
                line = f"{text[near : min(end, near + _HIT_CHARACTERS)]} (cut: the line is {end - start:,} characters)"
            number = text.count("\n", 0, start) + 1
            hits.append((path, f"{number}: {line}"))
            at = end + 1
        if len(hits) > _MAX_HITS:
            break
    return hits
