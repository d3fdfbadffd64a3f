"""A skeptic's report: one verdict for each finding that it was given."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from nuke_tui.agents.loop import Receipt, Report
from nuke_tui.agents.schemas import fault_in
from nuke_tui.domain.findings import AnyCase
from nuke_tui.domain.record import Record
from nuke_tui.domain.severity import Severity
from nuke_tui.engine.readings import listed


class Opinion(Record):
    id: str
    verdict: Annotated[Literal["confirm", "reject", "unsure"], AnyCase]
    severity: Annotated[Severity | None, AnyCase] = None
    failed_question: int | None = Field(None, ge=0, le=5)
    duplicate_of: str | None = None
    reason: str


class Opinions(Record):
    verdicts: list[Opinion]


class VerdictsReport(Report[Opinions]):
    """A verdict that is missing is asked for again. If it stays missing, the report lacks it: it is no rejection."""

    kind = Opinions

    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = ids
        self._given: dict[str, Opinion] = {}

    async def take(self, submitted: dict[str, Any]) -> Receipt:
        faults = []
        for raw in listed(submitted, "verdicts") or ():
            try:
                opinion = Opinion.model_validate(raw)
            except ValidationError as error:
                faults.append(fault_in(error))
            else:
                if opinion.id in self._ids:
                    self._given[opinion.id] = opinion
        missing = [name for name in self._ids if name not in self._given]
        fault = "; ".join([f'"verdicts" has no valid verdict on {", ".join(missing)}', *dict.fromkeys(faults)])
        return Receipt(fault=fault if missing else None)

    def result(self) -> Opinions | None:
        return Opinions(verdicts=list(self._given.values())) if self._given else None

    def describe(self, result: Opinions) -> str:
        given = [opinion.verdict for opinion in result.verdicts]
        names = {"confirm": "confirmed", "reject": "rejected", "unsure": "unsure"}
        return ", ".join(f"{sum(one == kind for one in given)} {name}" for kind, name in names.items() if kind in given)
