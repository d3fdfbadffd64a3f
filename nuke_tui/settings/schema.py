"""Every setting, with its default."""

import os
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
)

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.plan import Gate
from nuke_tui.domain.usage import Budget, Prices

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


def _budget(value: object) -> object:
    try:
        return value if isinstance(value, Budget) else Budget.parse(str(value))
    except NukeError as error:
        raise ValueError(str(error)) from None


BudgetText = Annotated[Budget, BeforeValidator(_budget)]


def _usable(gate: Gate) -> Gate:
    if ".." in gate.prefix.split("/") or (gate.prefix.startswith("/") and gate.folder):
        raise ValueError(f"the prefix {gate.prefix!r} must be a folder inside the repository, relative to its root")
    if blank := next((kind for kind, command in gate.checks.items() if not command.strip()), None):
        raise ValueError(f"'{blank}' is empty, so it would always pass. Give it a command, or remove it")
    return gate


class _Prices(Prices):
    model_config = ConfigDict(extra="forbid")


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


class ModelSettings(Table):
    """One `[models.NAME]` table. Any other key is passed to LiteLLM as it is."""

    model_config = ConfigDict(extra="allow")

    model: str
    base_model: str | None = None
    api_base: str | None = None
    api_key_env: str | None = None
    headers: dict[str, str] = {}
    window: PositiveInt | None = None
    max_tokens: PositiveInt | None = None
    prices: _Prices | None = None
    effort: Effort | None = None
    timeout: PositiveFloat | None = None
    cache: bool | None = None
    tools: bool | None = None


class Tiers(Table):
    clerk: str | None = None
    worker: str | None = None
    session: str | None = None
    top: str | None = None


class Sandbox(Table):
    """What the user grants to commands that run in the sandbox."""

    network: bool = False
    env: list[str] = []
    files: list[str] = []


class RepoSettings(Table):
    """All that an untrusted repository may set."""

    exclude: list[str] = []
    gates: list[Annotated[Gate, AfterValidator(_usable)]] = []
    budget: BudgetText | None = None
    """Counts only where it is smaller than the one that would apply."""


class Settings(RepoSettings):
    model: str | None = Field(None, min_length=1)
    api_base: str | None = None
    tiers: Tiers = Tiers()
    models: dict[str, ModelSettings] = {}
    effort: Effort | None = None
    jobs: int = Field(16, ge=1, le=256)
    timeout: PositiveFloat = 600
    retry_wait: float = Field(1, ge=0)
    confirm_above: BudgetText | None = None
    pack_lines: int = Field(3000, ge=20)
    analyzers_only: bool = False
    skills: list[str] = []
    gate_timeout: PositiveFloat = 900
    sandbox: Sandbox = Sandbox()
    theme: str | None = None
    keys: dict[str, str] = {}
    _overridden: set[str] = PrivateAttr(default_factory=set)

    @property
    def budget_given(self) -> bool:
        """Whether the budget comes from a flag or a variable, which outrank the repository's file."""
        return "budget" in self._overridden

    def overridden(self, names: Iterable[str]) -> Self:
        self._overridden.update(names)
        return self

    def model_name(self, tier: Tier) -> str | None:
        """The tier's own model, else the general one, else that of the strongest tier that names one."""
        named: dict[str, str] = self.tiers.model_dump(exclude_none=True)
        return named.get(tier) or self.model or next(reversed(named.values()), None)

    def secrets(self) -> list[str]:
        """Values in the settings that a provider's error might echo."""
        return [
            word
            for own in self.models.values()
            for value in (*own.headers.values(), (own.model_extra or {}).get("api_key", ""))
            for word in str(value).split()
        ] + [os.environ.get(own.api_key_env or "", "") for own in self.models.values()]

    def run_options(self) -> dict[str, Any]:
        """What a run stores, so that `resume` goes on as it began. An address that holds a password is left out."""
        kept = {"model", "tiers", "effort", "jobs", "pack_lines"}
        if not any(mark in (self.api_base or "") for mark in "@?"):
            kept.add("api_base")
        return self.model_dump(mode="json", include=kept)
