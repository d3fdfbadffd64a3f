"""A run's state: what folding its events gives, and all that screens and reports read."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeVar

from nuke_tui.domain.batches import Batch
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.packs import Pack
from nuke_tui.domain.plan import Context, Plan, Seat, Wave
from nuke_tui.domain.questions import Answer, Question
from nuke_tui.domain.spec import Spec
from nuke_tui.domain.status import Status
from nuke_tui.domain.usage import Budget, Usage
from nuke_tui.domain.waves import Tally

AgentStatus = Literal["running", "done", "failed", "split"]


class Part:
    """A mutable piece of the state, whose containers hold only immutable values and other parts."""

    def snapshot(self) -> Self:
        """A copy that later events leave alone, cheap enough to take on the screen's loop."""
        twin = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict) and isinstance(next(iter(value.values()), None), Part):
                setattr(twin, name, {key: part.snapshot() for key, part in value.items()})
            elif isinstance(value, dict | list | set):
                setattr(twin, name, copy(value))
        return twin


P = TypeVar("P", bound=Part)


@dataclass
class Agent(Part):
    """One conversation. `seat` is the row of the wave that it belongs to."""

    id: str
    role: str
    seat: str
    round: int
    model: str
    started: float
    attempt: int = 1
    status: AgentStatus = "running"
    result: str = ""
    spoiled: bool = False
    """Its stored replies led nowhere, so another try must start a new conversation."""
    usage: Usage = field(default_factory=Usage)
    waited: float = 0.0
    """Seconds spent on rate limits and back-off."""

    @property
    def conversation(self) -> str:
        return self.id if self.attempt == 1 else f"{self.id}.{self.attempt}"


@dataclass
class Round(Part):
    number: int
    wave: Wave
    read: set[tuple[str, str]] = field(default_factory=set)
    """Each (seat, pack) that ended in a valid report."""
    recalled: set[tuple[str, str]] = field(default_factory=set)
    """Those of them that an earlier run paid for."""
    reported: dict[str, int] = field(default_factory=dict)
    """How many candidates each seat has reported so far."""
    filed: set[str] = field(default_factory=set)
    """The reports whose candidates are in the ledger."""
    duplicates: int = 0
    invalid: list[str] = field(default_factory=list)
    batches: list[Batch] = field(default_factory=list)
    movement: dict[str, int] = field(default_factory=dict)
    """In a loop that fixes: how many findings were closed, persisted, were new and re-emerged."""
    dry: int | None = None
    """The dry counter after this round; None until it has finished."""

    def unread(self) -> list[tuple[Seat, Pack]]:
        packs = {pack.id: pack for pack in self.wave.packs}
        seats = self.wave.seats
        return [(seat, packs[name]) for seat in seats for name in seat.packs if (seat.name, name) not in self.read]


# `asyncio.run` takes the repr of its result in some Pythons, which for a large run is slower than reading it.
@dataclass(repr=False)
class State(Part):
    name: str = ""
    workflow: str = ""
    request: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    """The settings that `resume` goes on with. Never a key."""
    started: float = 0.0
    updated: float = 0.0
    elapsed: float = 0.0
    """Seconds spent running, which leaves out the time before each `resume`."""
    plan: Plan = field(default_factory=lambda: Plan(mode="", scope="", files={}))
    phase: str = ""
    budget: Budget | None = None
    round_cap: int = 1
    dry_target: int = 0
    context: Context | None = None
    agents: dict[str, Agent] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    rounds: dict[int, Round] = field(default_factory=dict)
    covering_round: int | None = None
    """The latest round whose wave was to read the whole scope."""
    findings: dict[str, Finding] = field(default_factory=dict)
    """By `Finding.key`, in the order of filing."""
    issued: Counter[str] = field(default_factory=Counter)
    """How many ids of each letter have been given out."""
    revisions: list[str] = field(default_factory=list)
    """The key of a finding for each time that one was entered or changed, so that a reader can catch up."""
    decided: set[str] = field(default_factory=set)
    """The keys of the findings that have had a decision, even one that was taken back."""
    gone: list[Finding] = field(default_factory=list)
    """What the previous audit of this code held, and this one does not."""
    questions: dict[str, Question] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    spec: Spec | None = None
    branch: str | None = None
    trail: list[int] = field(default_factory=list)
    outcome: Outcome | None = None
    parts: dict[type, Part] = field(default_factory=dict)

    def part(self, kind: type[P]) -> P:
        """The piece of state that only one workflow keeps."""
        part = self.parts.get(kind)
        if not isinstance(part, kind):
            part = self.parts[kind] = kind()
        return part

    @property
    def status(self) -> Status:
        """A run with no outcome is running or was killed, and only its lock can tell which."""
        return self.outcome.status if self.outcome else Status.INTERRUPTED

    @property
    def analyzers_only(self) -> bool:
        """A collector calls no model either, but its workers did."""
        return not (self.plan.models or self.plan.wave.seats)

    @property
    def waiting(self) -> list[Question]:
        return [question for key, question in self.questions.items() if key not in self.answers]

    def enter(self, finding: Finding) -> None:
        self.findings[finding.key] = finding
        self.revisions.append(finding.key)

    def revise(self, key: str, **changes: Any) -> None:
        self.enter(self.findings[key].model_copy(update=changes))

    def finding(self, name: str) -> Finding:
        """The finding that a person calls `name`."""
        for finding in self.findings.values():
            if name.upper() in (finding.id, finding.key):
                return finding
        raise NukeError(f"Run {self.name} has no finding {name}. `nuke-tui show {self.name}` lists them.")

    def with_verdict(self, verdict: Verdict) -> list[Finding]:
        return [finding for finding in self.findings.values() if finding.verdict is verdict]

    def duplicates_in(self, number: int) -> int:
        """A round's reports of something known: those merged when filed, and those that a skeptic recognised."""
        return self.rounds[number].duplicates + sum(f.round == number and f.duplicate for f in self.findings.values())

    def tally(self, number: int) -> Tally:
        judged = [
            finding
            for finding in self.findings.values()
            if finding.round == number and finding.judge and not finding.duplicate
        ]
        return Tally(
            serious=[f for f in judged if f.verdict is Verdict.CONFIRMED and f.severity.serious and f.open],
            judged=len(judged),
            rejected=sum(finding.verdict is Verdict.REJECTED for finding in judged),
        )
