"""A prover's report. Code runs the script and decides what it shows; the prover's own word counts for nothing."""

import re
from collections.abc import Awaitable, Callable
from typing import Any, Literal

from pydantic import ValidationError

from nuke_tui.agents.loop import Receipt, Report
from nuke_tui.agents.schemas import fault_in, schema_of
from nuke_tui.domain.proofs import Proof
from nuke_tui.domain.record import Record
from nuke_tui.repo.processes import Ran

SHOWN, NOT_SHOWN = "FAULT:", "NO FAULT:"
Runner = Callable[[str, str], Awaitable[Ran]]
"""Runs a script, given its file name and text."""


class _Script(Record):
    filename: str = ""
    script: str = ""
    not_provable: str = ""


def _shows(ran: Ran) -> Literal["reproduced", "not reproduced"] | None:
    """Both the exit code and the mark are needed: a crash has the one, and a stray print the other."""
    marks = set(re.findall(f"(?m)^({SHOWN}|{NOT_SHOWN})", ran.output))
    if (ran.code, marks) == (1, {SHOWN}):
        return "reproduced"
    return "not reproduced" if (ran.code, marks) == (0, {NOT_SHOWN}) else None


class ProofReport(Report[Proof]):
    kind = Proof

    def __init__(self, on_the_code: Runner, without_it: Runner) -> None:
        """`without_it` runs a script on a copy in which the cited file is empty."""
        self._on_the_code = on_the_code
        self._without_it = without_it
        self._proof: Proof | None = None

    @property
    def schema(self) -> dict[str, Any]:
        return schema_of(_Script)

    async def take(self, submitted: dict[str, Any]) -> Receipt:
        try:
            given = _Script.model_validate(submitted)
        except ValidationError as error:
            return Receipt(fault=fault_in(error))
        if not (given.script.strip() and given.filename):
            if not given.not_provable.strip():
                return Receipt(fault="give either filename and script, or not_provable")
            self._proof = Proof(result="not provable here", why=given.not_provable)
            return Receipt()

        ran = await self._on_the_code(given.filename, given.script)
        result, why = _shows(ran), ""
        if result is None:
            why = "the script ran out of time" if ran.code is None else "the script failed for another reason"
        elif _shows(await self._without_it(given.filename, given.script)) == result:
            result, why = None, "the script gives the same result without the cited file, so it does not test it"
        self._proof = Proof(
            result=result or "not provable here",
            why=why,
            filename=given.filename,
            script=given.script,
            output=ran.output,
        )
        return Receipt(fault=f"{why}. It printed:\n{ran.output}" if why else None)

    def result(self) -> Proof | None:
        return self._proof

    def describe(self, result: Proof) -> str:
        return result.result
