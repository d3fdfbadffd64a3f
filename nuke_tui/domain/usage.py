"""What calls cost, and the budget that they count against."""

import re
from typing import Literal, Self

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import amount, money

Unit = Literal["tokens", "usd"]


class Usage(Record):
    calls: int = 0
    input_tokens: int = 0
    """All input, the cached part included."""
    cached_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    """None as soon as one call had no known price."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost_usd=None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd,
        )

    @property
    def tokens(self) -> float:
        """Tokens as a budget counts them: cached input at a tenth."""
        return self.input_tokens - 0.9 * self.cached_tokens + self.output_tokens

    def spent(self, unit: Unit) -> float:
        return self.tokens if unit == "tokens" else self.cost_usd or 0.0


class Prices(Record):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def cost(self, input_tokens: float, output_tokens: float, cached: float = 0, written: float = 0) -> float:
        read = self.input if self.cache_read is None else self.cache_read
        write = self.cache_write or self.input
        fresh = max(0.0, input_tokens - cached - written)
        return (fresh * self.input + cached * read + written * write + output_tokens * self.output) / 1e6


_BUDGET = re.compile(r"(?P<dollar>\$)?(?P<number>\d+(?:\.\d+)?|\.\d+)(?P<suffix>usd|\$|[km]?(?:tokens)?)")


class Budget(Record):
    limit: float
    unit: Unit

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _BUDGET.fullmatch(re.sub(r"[\s_]", "", text.lower()))
        dollars = match and (match["dollar"] or match["suffix"] in ("usd", "$"))
        if not match or not float(match["number"]) or (dollars and match["suffix"] not in ("", "usd", "$")):
            raise NukeError(f"'{text}' is not a budget. Write tokens as 500k or 3M, and money as 5usd.")
        scale = {"k": 1e3, "m": 1e6}.get(match["suffix"][:1], 1)
        return cls(limit=float(match["number"]) * scale, unit="usd" if dollars else "tokens")

    def __str__(self) -> str:
        return money(self.limit) if self.unit == "usd" else f"{amount(self.limit)} tokens"
