"""An auditor's report, checked and grounded as it arrives."""

import asyncio
from collections.abc import Collection
from typing import Any

from pydantic import ValidationError

from nuke_tui.agents.loop import Receipt, Report
from nuke_tui.agents.replies import json_value
from nuke_tui.agents.schemas import fault_in, schema_of
from nuke_tui.domain.duplicates import identity
from nuke_tui.domain.findings import Candidate, Site
from nuke_tui.domain.grounding import locate
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import counted, lines_of, one_line
from nuke_tui.engine.reader_tools import Reader
from nuke_tui.engine.survey import Ground
from nuke_tui.repo.source import aside

FIXABILITY = ("auto_fixable", "fix_confidence")
_LONGEST_QUOTE = 1500


class Reading(Record):
    candidates: list[Candidate] = []
    invalid: list[str] = []
    consulted: list[str] = []
    """The files that the agent was shown by its tools."""


class _Submission(Record):
    findings: list[Candidate]
    more: bool = False


class _UngroundedError(Exception):
    pass


def listed(submitted: dict[str, Any], key: str) -> list[Any] | None:
    """The list under `key`, which models sometimes send as a string of JSON."""
    value = submitted.get(key)
    value = json_value(value) if isinstance(value, str) else value
    return value if isinstance(value, list) else None


class FindingsReport(Report[Reading]):
    """Keeps the good findings of each `submit`, and sends the others back with their exact faults."""

    kind = Reading

    def __init__(self, ground: Ground, reader: Reader, lenses: Collection[str], omit: tuple[str, ...]) -> None:
        self._ground = ground
        self._reader = reader
        self._lenses = lenses
        self._omit = omit
        self._kept: dict[object, Candidate] = {}
        self._invalid: dict[str, str] = {}
        self._whole = False

    @property
    def schema(self) -> dict[str, Any]:
        return schema_of(_Submission, self._omit)

    async def take(self, submitted: dict[str, Any]) -> Receipt:
        findings = listed(submitted, "findings")
        if findings is None:
            return Receipt(fault='"findings" must be a list, and an empty one if you found nothing')
        faults, shaped = [], 0
        for number, raw in enumerate(findings, 1):
            title = one_line(str(raw.get("title") or "untitled") if isinstance(raw, dict) else str(raw), 100)
            try:
                candidate = Candidate.model_validate(raw)
                shaped += 1
                candidate = await self._grounded(candidate)
            except (ValidationError, _UngroundedError) as error:
                self._invalid[title] = fault_in(error) if isinstance(error, ValidationError) else str(error)
                faults.append(f'finding {number} ("{title}"): {self._invalid[title]}')
            else:
                self._kept.setdefault(identity(candidate), candidate)
                self._invalid.pop(title, None)
        more = submitted.get("more") in (True, "true")
        # A list in which nothing has the shape of a finding is no evidence that the pack was read.
        self._whole = not more and bool(shaped or self._kept or not findings)
        return Receipt(fault="\n".join(faults) or None, more=more)

    async def _grounded(self, candidate: Candidate) -> Candidate:
        if candidate.lens not in self._lenses:
            raise _UngroundedError(f"the lens must be one of {', '.join(self._lenses)}")
        return candidate.model_copy(update={"sites": [await ground_site(self._ground, s) for s in candidate.sites]})

    def result(self) -> Reading | None:
        if not self._whole:
            return None
        invalid = [one_line(f'"{title}": {fault}', 400) for title, fault in self._invalid.items()]
        return Reading(candidates=list(self._kept.values()), invalid=invalid, consulted=sorted(self._reader.consulted))

    def describe(self, result: Reading) -> str:
        return counted(len(result.candidates), "candidate")


async def ground_site(ground: Ground, site: Site) -> Site:
    """The site with its true line, and with the quote as the file has it."""
    source = ground.source
    path = await source.find(site.path)
    if path is None:
        raise _UngroundedError(f"there is no file {site.path}")
    lines = source.lines(path)
    if place := await asyncio.to_thread(locate, site.quote, lines, site.line):
        quote = "\n".join(lines[place[0] - 1 : place[1]]).strip()
        return Site(
            path=path, line=place[0], quote=quote if len(quote) < _LONGEST_QUOTE else site.quote[:_LONGEST_QUOTE]
        )
    # The fault of a change may be a line that it removed. That site is where the line used to be.
    old = lines_of(source.texts.get(aside("base", path), ""))
    if place := locate(site.quote, old, site.line):
        for hunk in ground.survey.changes[path].hunks:
            if hunk.old_start < place[1] and place[0] <= hunk.old_end:
                quote = "\n".join(old[place[0] - 1 : place[1]])[:_LONGEST_QUOTE]
                return Site(path=path, line=min(hunk.new_start + 1, len(lines)), quote=quote)
    raise _UngroundedError(f"{path} does not hold the quote `{one_line(site.quote, 80)}`")
