"""The code around each finding, as numbered lines of highlighted pieces."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

from nuke_tui.domain.findings import Site
from nuke_tui.domain.grounding import occurrences
from nuke_tui.domain.text import lines_of

Pieces = list[tuple[str, str]]
"""Each with its CSS class, which may be empty."""
_AROUND = 4
_LONGEST_LINE = 400
_MOST_HIGHLIGHTED = 200_000
"""In characters. A lexer must begin at the top of a file, and is slow."""
_CLASSES = {
    Token.Comment: "c",
    Token.Keyword: "k",
    Token.Operator.Word: "k",
    Token.Literal.String: "s",
    Token.Literal.Number: "n",
    Token.Name.Function: "f",
    Token.Name.Class: "f",
}


class Line(NamedTuple):
    number: int
    cited: bool
    pieces: Pieces


def excerpts(sites: Iterable[Site], texts: dict[str, str]) -> dict[Site, list[Line]]:
    """A site whose quote is not at its line of the stored file, as after a fix, gets the quote alone."""
    found = {}
    for path, group in groupby(sorted(sites, key=lambda site: site.path), key=lambda site: site.path):
        spans = {site: range(site.line, site.line + len(lines_of(site.quote))) for site in group}
        lines = lines_of(texts.get(path, ""))[: max(span.stop for span in spans.values()) + _AROUND]
        coloured = _highlighted(path, lines)
        for site, span in spans.items():
            if site.line > 0 and occurrences(site.quote, "".join(lines[span.start - 1 : span.stop - 1])):
                shown = range(max(1, span.start - _AROUND), min(len(lines) + 1, span.stop + _AROUND))
                found[site] = [Line(number, number in span, coloured[number - 1]) for number in shown]
            else:
                found[site] = [Line(at, True, [("", line)]) for at, line in enumerate(lines_of(site.quote), site.line)]
    return found


def _lexer(path: str, text: str) -> Any:
    try:
        return get_lexer_for_filename(path) if len(text) <= _MOST_HIGHLIGHTED else TextLexer()
    except ClassNotFound:
        return TextLexer()


def _highlighted(path: str, lines: list[str]) -> list[Pieces]:
    text = "\n".join(lines) + "\n"
    coloured: list[Pieces] = [[]]
    # The unprocessed tokens keep every character, where `get_tokens` would drop blank lines and move the numbers.
    for _, kind, value in _lexer(path, text).get_tokens_unprocessed(text):
        name = next((name for parent, name in _CLASSES.items() if kind in parent), "")
        first, *others = value.split("\n")
        coloured[-1].append((name, first))
        coloured += [[(name, other)] for other in others]
    return [
        pieces if len(line) <= _LONGEST_LINE else [("", line[:_LONGEST_LINE] + "…")]
        for line, pieces in zip(lines, coloured, strict=False)
    ]
