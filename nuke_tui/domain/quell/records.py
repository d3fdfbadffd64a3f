"""What a quell keeps beside the findings."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from nuke_tui.domain.claims import ClaimKind
from nuke_tui.domain.findings import Site
from nuke_tui.domain.record import Record
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.state import Part

BASELINE = 0
"""The number of the review that comes before the first cycle."""
DRIFT = "drift"
"""The lens of a finding that a refactor changed behaviour."""

Profile = Literal["general", "refactor"]


class Terms(Record):
    """What the run declares before its first review."""

    start: str = ""
    """The user's files at the start, as a commit."""
    profile: Profile = "general"
    floor: Severity = Severity.MEDIUM
    engines: list[str] = []
    shared: list[str] = []
    """The engines that are the fixers' own model."""
    ask: bool = False
    reach: list[str] = []
    """What in the scope trips the blast-radius gate."""


class Claim(Record):
    """An argument that a finding should not be fixed. Whoever makes it never decides it."""

    kind: ClaimKind
    argument: str
    by: str


class Track(Record):
    """A finding's course through the cycles."""

    origin: Literal["review", "gate", "test-edit"] = "review"
    reported: Severity = Severity.INFO
    """The worst that a reviewer has called it."""
    seen: int = BASELINE
    """The latest review that reported it."""
    engines: list[str] = []
    wordings: list[str] = []
    """The other titles under which that review reported it."""
    commit: str = ""
    sites: list[Site] = []
    """Where it stood in `commit`, from which later changes to its code are measured."""
    touched: bool = False
    fixer: str = ""
    """The latest fixer that had it and made an edit."""
    twin: str | None = None
    """The key of the entry that it duplicates."""
    evidence: str = ""
    """What the gates printed, or the edit of the test."""
    claim: Claim | None = None
    refusals: list[str] = []
    disputes: int = 0
    returns: int = 0
    returned: int | None = None
    owed: int | None = None
    """The cycle in which it earned another try, by coming back or by a refused claim."""
    rejudged: int | None = None
    disposed: bool = False
    """The loop gave it a disposition. If it is open all the same, a person took that back."""
    insisted: bool = False
    """A person refused a claim on it."""


class Assignment(Record):
    """One fixer's work in one cycle."""

    name: str
    speciality: str
    keys: list[str]
    files: list[str]
    first: bool = False
    """It may need any file in scope, so it runs before the others."""


class Work(Record):
    """What one fixer handed in."""

    summary: str = ""
    base: str = ""
    commit: str | None = None
    diff: str = ""
    claims: dict[str, Claim] = {}
    failure: str | None = None


class Checkpoint(Record):
    """The gates' word on one state of the code."""

    commit: str
    failures: list[str] = []
    """Those that the baseline did not have. With none, it is green."""
    output: str = ""
    summary: str = ""
    edited: list[str] = []
    """The files that differ from those that the run began with."""
    clashed: list[str] = []
    """The fixers whose work was dropped, because another had changed the same test."""
    test_edits: dict[str, str] = {}
    """By path, what was done to a test that only the adjudicator or a person may allow."""

    @property
    def green(self) -> bool:
        return not self.failures


class Review(Record):
    """One engine's reading of one pack, word for word."""

    engine: str
    invocation: str
    output: str


class Ending(StrEnum):
    ACCEPT = "ACCEPT (ZERO)"
    DIMINISHING = "diminishing-returns"
    CAP = "cap-reached"
    BUDGET = "budget-reached"
    BLOCK = "BLOCK"


class Stop(Record):
    ending: Ending
    why: str = ""

    def __str__(self) -> str:
        return f"{self.ending}: {self.why}" if self.why else str(self.ending)


class Delivery(Record):
    cycle: int | None = None
    """The cycle whose state is delivered. None when no state is better than the start."""
    commit: str = ""
    files: list[str] = []
    command: str = ""
    """What applies it."""
    diff: str = ""
    """Masked, for reading. The patch file has the exact bytes."""
    state: Literal["patch", "applied", "undone"] = "patch"
    why: str = ""
    """Why an accepted result was not applied."""


@dataclass
class Quell(Part):
    terms: Terms = field(default_factory=Terms)
    red_at_start: str = ""
    """What the gates printed, if they failed before anything was edited."""
    pin: str = ""
    """Under `refactor`: what pins the scope's behaviour, and how well."""
    tracks: dict[str, Track] = field(default_factory=dict)
    slates: dict[int, list[Assignment]] = field(default_factory=dict)
    works: dict[str, Work] = field(default_factory=dict)
    checks: dict[int, Checkpoint] = field(default_factory=dict)
    reviewed: int | None = None
    """The latest cycle whose review is whole and filed."""
    reviews: list[Review] = field(default_factory=list)
    standings: dict[int, list[str]] = field(default_factory=dict)
    """For each fully reviewed cycle, the keys of the findings that stood in the way of zero."""
    stalled_at: int = BASELINE
    """The cycle after which it last stopped on diminishing returns. `resume` counts afresh from there."""
    delivery: Delivery | None = None

    @property
    def check(self) -> Checkpoint:
        return self.checks[max(self.checks)]
