"""Outside text made safe to show, and numbers made easy to read."""

import hashlib
import re
from collections.abc import Iterable

MASK = "[SECRET-MASKED]"

# C0 and C1 controls except tab and newline, the bidirectional overrides, and lone surrogates.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """`text` with nothing in it that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text)


def one_line(text: str, limit: int | None = None) -> str:
    line = plain(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def lines_of(text: str) -> list[str]:
    """Lines as an editor numbers them. `str.splitlines` would also break at form feeds and U+2028."""
    return text.removesuffix("\n").split("\n") if text else []


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]


def tokens_in(characters: int) -> int:
    """A model-independent estimate. Whatever must not be exceeded adds its own margin."""
    return characters // 4 + 1


def amount(number: float) -> str:
    """1234567 as `1.2M`."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size * 0.9995:
            value = number / size
            return f"{value:.1f}{suffix}" if value < 9.95 else f"{value:.0f}{suffix}"
    return f"{number:.0f}"


def money(usd: float | None) -> str:
    if usd is None:
        return "price unknown"
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Iterable[str], limit: int = 5) -> str:
    """The first few names, and how many are left out."""
    listed = list(names)
    rest = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest


def trail_line(trail: list[int]) -> str:
    return " → ".join(map(str, trail))
