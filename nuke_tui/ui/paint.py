"""Styled text. Nothing here parses markup, so text from a repository or a model stays text."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from textual.content import Content

from nuke_tui.domain.severity import Severity
from nuke_tui.domain.status import Status
from nuke_tui.domain.text import one_line, plain

MUTED, GOOD, WARN, BAD, ACCENT = "$quiet", "$text-success", "$text-warning", "$text-error", "$text-primary"
HEADING = f"bold {ACCENT}"
SEVERITIES = {
    Severity.CRITICAL: ("CRIT", f"bold {BAD}"),
    Severity.HIGH: ("high", BAD),
    Severity.MEDIUM: ("med", WARN),
    Severity.LOW: ("low", "$text-secondary"),
    Severity.INFO: ("info", MUTED),
}
_SPARKS = "▁▂▃▄▅▆▇█"


def text(words: str, style: str = "") -> Content:
    return Content.styled(plain(words.expandtabs(4)), style) if style else Content(plain(words.expandtabs(4)))


def line(words: str, style: str = "") -> Content:
    return text(one_line(words), style)


def cell(words: str, width: int, style: str = "", *, right: bool = False) -> Content:
    """One line of exactly this width."""
    words = one_line(words)
    padded = " " * (width - cell_len(words)) + words if right else words
    return fit(text(padded, style), width)


def fit(content: Content, width: int) -> Content:
    return content.truncate(width, ellipsis=True, pad=True) if width > 0 else Content()


def tail(words: str, width: int) -> str:
    """The end of a path says more than its start."""
    return words if len(words) <= width else "…" + words[len(words) - width + 1 :]


def joined(parts: Iterable[Content | str | None], gap: str = " ") -> Content:
    return text(gap, MUTED).join(text(part) if isinstance(part, str) else part for part in parts if part)


def bar(part: float, whole: float, width: int, style: str = ACCENT) -> Content:
    """Full only when nothing is left, and empty only when nothing is done."""
    filled = min(width, max(int(part > 0), int(width * part / whole))) if whole else 0
    return text("━" * filled, style) + text("┄" * (width - filled), MUTED)


def spark(values: Sequence[int]) -> str:
    top = max(values, default=0) or 1
    return "".join(_SPARKS[-(-value * (len(_SPARKS) - 1) // top)] for value in values)


def status(name: str) -> Content:
    """A run's status, with a sign for those who see no colour."""
    if name == "running":
        return text("● running", ACCENT)
    if name not in set(Status):
        return line(name)
    known = Status(name)
    signs = {Status.INCOMPLETE: ("✗", BAD), Status.WAITING: ("?", WARN)}
    sign, style = ("✓", GOOD) if known.finished else signs.get(known, ("■", WARN))
    return text(f"{sign} {known.label}", style)


def stopwatch(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{seconds:02d}" if minutes >= 60 else f"{minutes}:{seconds:02d}"
