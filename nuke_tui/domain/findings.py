"""The one finding type, from an auditor's candidate to a ledger entry."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from nuke_tui.domain.proofs import Proof
from nuke_tui.domain.receipts import FixReceipt
from nuke_tui.domain.record import Record
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.text import one_line


class Verdict(StrEnum):
    """Whether a finding is true."""

    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    UNVERIFIED = "unverified"
    UNJUDGED = "unjudged"

    @property
    def letter(self) -> str:
        return {"confirmed": "F", "rejected": "R", "unverified": "U", "unjudged": "C"}[self]


class Disposition(StrEnum):
    """What became of a finding."""

    OPEN = "OPEN"
    FIXED = "FIXED-VERIFIED"
    FALSE_POSITIVE = "FALSE-POSITIVE-RATIFIED"
    WONTFIX = "WONTFIX-RATIFIED"
    DEFERRED = "DEFERRED"
    BELOW_FLOOR = "BELOW-FLOOR"
    FROZEN = "FROZEN"


DUPLICATE_QUESTION = 2
Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Site(Record):
    path: Filled
    line: int
    quote: Filled

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


class Candidate(Record):
    """What an auditor reports. The first site is where the fault is."""

    lens: Annotated[Filled, AnyCase]
    severity: Annotated[Severity, AnyCase]
    justification: Filled
    title: Filled
    sites: list[Site] = Field(min_length=1)
    trace: list[Filled] = Field(min_length=1)
    fix: Filled
    refutation: Filled
    older: bool | None = None
    """Under a diff scope, whether the fault was there before the change."""
    auto_fixable: bool = False
    fix_confidence: Literal["high", "medium", "low"] | None = None

    @property
    def path(self) -> str:
        return self.sites[0].path

    @property
    def line(self) -> int:
        return self.sites[0].line

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(site.path for site in self.sites))


class Decision(Record):
    """Who gave a finding its disposition, and why."""

    disposition: Disposition
    by: str
    why: str = ""
    person: bool = False


class Finding(Candidate):
    key: str
    """The candidate's number. It never changes, so events and cursors hold on to it."""
    id: str
    """What people call it: `C-###` until judged, then `F-###`, `R-###` or `U-###`."""
    round: int
    authors: list[str]
    """The seats or analyzers that reported it."""
    symbol: str = ""
    fingerprint: str = ""
    code: str = ""
    """A hash of the code that it cites."""
    reach: float = 1.0
    """Higher for product code that much else depends on, and for many sites."""
    by_analyzer: bool = False
    was: str = ""
    """The id that it had in an earlier run, and gets back if it is judged the same way again."""
    verdict: Verdict = Verdict.UNJUDGED
    judge: str = ""
    reason: str = ""
    failed_question: int | None = None
    decision: Decision | None = None
    labels: list[str] = []
    """Short marks that a workflow adds, such as `new` or `LIKELY`."""
    proof: Proof | None = None
    receipt: FixReceipt | None = None

    @property
    def disposition(self) -> Disposition:
        if self.decision:
            return self.decision.disposition
        return Disposition.FALSE_POSITIVE if self.verdict is Verdict.REJECTED else Disposition.OPEN

    @property
    def open(self) -> bool:
        return self.disposition is Disposition.OPEN

    @property
    def duplicate(self) -> bool:
        """Rejected only because another entry holds the same fault, which says nothing against the claim."""
        return self.verdict is Verdict.REJECTED and self.failed_question == DUPLICATE_QUESTION

    @property
    def reproduced(self) -> bool:
        return self.proof is not None and self.proof.result == "reproduced"

    @property
    def digest_line(self) -> str:
        return f"{self.id} · {self.severity} · {self.lens} · {self.sites[0].place} — {one_line(self.title, 120)}"


def numbered(letter: str, number: int) -> str:
    return f"{letter}-{number:03d}"
