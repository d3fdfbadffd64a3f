"""Source code and diffs, highlighted in the theme's colours."""

from functools import lru_cache
from pathlib import PurePosixPath
from textwrap import dedent

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Token
from textual.content import Content
from textual.highlight import HighlightTheme, highlight

from nuke_tui.domain.findings import Site
from nuke_tui.domain.grounding import occurrences
from nuke_tui.domain.text import lines_of, plain
from nuke_tui.ui.paint import ACCENT, BAD, GOOD, MUTED, WARN, text
from nuke_tui.ui.widgets.sheet import Row

_LONGEST_LINE = 1000
_LONGEST_RUN_UP = 150


class _Colours(HighlightTheme):
    STYLES = {
        Token.Comment: f"italic {MUTED}",
        Token.Keyword: "$text-accent",
        Token.Operator.Word: "$text-accent",
        Token.Literal.String: GOOD,
        Token.Literal.Number: WARN,
        Token.Name.Builtin: "$text-secondary",
        Token.Name.Class: f"bold {WARN}",
        Token.Name.Decorator: ACCENT,
        Token.Name.Function: ACCENT,
        Token.Name.Tag: ACCENT,
    }


@lru_cache(256)
def _language(name: str) -> str:
    lexer = find_lexer_class_for_filename(name)
    return str(lexer.aliases[0]) if lexer and lexer.aliases else "text"


def highlighted(code: str, path: str) -> list[Content]:
    """One entry for each line of `code`."""
    # The highlighter would break lines at these two, and an editor does not.
    safe = plain(code).expandtabs(4).replace("\u2028", "\ufffd").replace("\u2029", "\ufffd")
    lines = [one if len(one) <= _LONGEST_LINE else one[:_LONGEST_LINE] + "…" for one in safe.split("\n")]
    whole = highlight("\n".join([*lines, ""]), language=_language(PurePosixPath(path).name), theme=_Colours)
    return [*whole.split("\n", allow_blank=True), Content()][: len(lines)]


def excerpt(site: Site, source: str | None, around: int) -> list[Row]:
    """The cited lines among their neighbours; the quote alone when `source` does not have it there."""
    lines, quoted = lines_of(source or ""), lines_of(site.quote)
    cited = range(site.line, site.line + len(quoted))
    there = lines[site.line - 1 : cited.stop] if site.line > 0 else []
    if not occurrences(site.quote, "".join(there)):
        first, shown = site.line, highlighted(site.quote, site.path)
    else:
        first = max(1, site.line - around)
        start = _top_level(lines, first - 1)
        window = lines[first - 1 : cited.stop - 1 + around]
        shown = highlighted("\n".join(lines[start : first - 1] + window), site.path)[first - 1 - start :]
        indent = min((len(one) - len(one.plain.lstrip(" ")) for one in shown if one.plain.strip()), default=0)
        shown = [one[indent:] for one in shown]
    width = len(str(first + len(shown)))
    return [
        Row(one.stylize("bold"), text(f"▶{number:>{width}} │ ", f"bold {WARN}"), overflow="fold")
        if number in cited
        else Row(one, text(f" {number:>{width}} │ ", MUTED), overflow="cut")
        for number, one in enumerate(shown, first)
    ]


def _top_level(lines: list[str], index: int) -> int:
    """Where to start the highlighter, so that it does not begin inside a string or a comment."""
    starts = range(index, max(0, index - _LONGEST_RUN_UP), -1)
    return next((at for at in starts if lines[at][:1].isalpha() and lines[at].rstrip()[-1] in ":{("), starts.stop)


def listing(code: str, path: str) -> list[Row]:
    return [Row(one, text("│ ", MUTED), overflow="fold") for one in highlighted(dedent(code).strip("\n"), path)]


def diff(patch: str) -> list[Row]:
    styles = {"diff ": "bold", "+++ ": "bold", "--- ": "bold", "@@": ACCENT, "+": GOOD, "-": BAD}
    return [
        Row(text(one, next((style for start, style in styles.items() if one.startswith(start)), "")), overflow="fold")
        for one in lines_of(patch)
    ]
