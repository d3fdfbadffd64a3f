"""What preflight knows before any model is called."""

from typing import Literal

from pydantic import ConfigDict

from nuke_tui.domain.modes import Tier
from nuke_tui.domain.packs import Pack
from nuke_tui.domain.record import Record
from nuke_tui.domain.usage import Budget


class Exclusion(Record):
    path: str
    why: str


class Gate(Record):
    """The commands that check the files under one path prefix. They run in that folder."""

    model_config = ConfigDict(extra="forbid")

    prefix: str = "./"
    setup: str | None = None
    lint: str | None = None
    typecheck: str | None = None
    build: str | None = None
    test: str | None = None

    @property
    def folder(self) -> str:
        """The prefix as paths begin with it: empty for the root, otherwise with one closing slash."""
        name = self.prefix.removeprefix("./").strip("/")
        return "" if name in ("", ".") else f"{name}/"

    @property
    def checks(self) -> dict[str, str]:
        return self.model_dump(exclude={"prefix", "setup"}, exclude_none=True)


class Skill(Record):
    name: str
    description: str
    path: str
    file_types: list[str]


class Stack(Record):
    """What the repository is made of."""

    languages: list[str] = []
    manifests: list[str] = []
    libraries: list[str] = []
    surfaces: list[str] = []
    gates: list[Gate] = []
    gateless: list[str] = []
    instructions: list[str] = []
    skills: list[Skill] = []


class Seat(Record):
    """One auditor of a wave. It reads each of its packs in a fresh conversation."""

    name: str
    kind: Literal["charter", "lens", "surface", "fresh-eyes", "miss-hunter"]
    lenses: list[str]
    tier: Tier
    packs: list[str] = []
    focus: str = ""
    """The surface that it attacks, or the angle that fresh eyes take."""
    model: str | None = None
    """Overrides the tier's model."""

    @property
    def generalist(self) -> bool:
        return self.kind in ("fresh-eyes", "miss-hunter")


class Wave(Record):
    seats: list[Seat]
    packs: list[Pack]
    """Riskiest first, which is the order that they are read in."""
    remarks: list[str] = []


class Estimate(Record):
    """Bands for the whole run, each as (low, high)."""

    first_input: int
    """The input tokens that the first wave sends, if every agent answers in one turn."""
    calls: tuple[int, int]
    tokens: tuple[int, int]
    usd: tuple[float, float] | None
    seconds: tuple[int, int]
    expected: int
    """The likeliest number of tokens before calibration, which is what past runs are measured against."""
    cache_saving: float = 1.0
    """How many times more the run would cost if the provider cached nothing."""
    calibrated_by: int = 0

    def without_cache(self) -> "Estimate":
        times = self.cache_saving
        return self.model_copy(
            update={
                "tokens": tuple(round(bound * times) for bound in self.tokens),
                "usd": self.usd and tuple(bound * times for bound in self.usd),
                "cache_saving": 1.0,
            }
        )


class Plan(Record):
    mode: str
    scope: str
    files: dict[str, int]
    """Each file in scope, with the number of its lines that are."""
    excluded: list[Exclusion] = []
    head: str | None = None
    base: str | None = None
    stack: Stack = Stack()
    wave: Wave = Wave(seats=[], packs=[])
    pack_hashes: dict[str, str] = {}
    reused: int = 0
    """How many of the wave's readings are remembered from earlier runs."""
    roles: dict[str, Tier] = {}
    models: dict[Tier, str] = {}
    """Empty when no model takes part."""
    phases: list[str] = []
    round_cap: int = 1
    dry_target: int = 0
    estimate: Estimate | None = None
    budget: Budget | None = None
    confirm: str | None = None
    """Why a person must approve the plan, if one must."""
    notes: list[str] = []

    @property
    def lines(self) -> int:
        return sum(self.files.values())


class Context(Record):
    """What recon adds to the plan, for every later agent."""

    conventions: str = ""
    architecture: str = ""
    quality_bar: str = ""
    searched_web: bool = False
