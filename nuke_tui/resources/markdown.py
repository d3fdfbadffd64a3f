"""Outside text as Markdown that shows as it is: no link, image, HTML, mention or heading comes out of it."""

import re
from itertools import groupby

from nuke_tui.domain.text import one_line, plain

# What could start a link, an image, HTML, emphasis or a table cell. An underscore inside a word is inert.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&]|(?<![^\W_])_|_(?![^\W_])")
# What opens a block at the start of a line, or closes a heading at its end.
_EDGES = re.compile(r"^[-+=:#]|(?<= )#(?=#*$)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
# GitHub makes links, mentions, references, emoji and formulas of these after parsing, so only a code span stops it.
_LIVE = re.compile(r"@|//|www\.|(?:#|gh-)\d|:[\w+-]+:|\$(?!\d)", re.IGNORECASE)
CODE_SPAN = re.compile(r"(?<!`)`([^`|]+)`(?!`)")
_WORD = re.compile(r"([^ |]+)")
_LIST_ITEM = re.compile(r"\s*([-*+]|\d{1,9}[.)])\s+(\S.*)")
_FENCED = re.compile(r"^```[\w+-]*\n(.*?)\n```$", re.MULTILINE | re.DOTALL)


def markdown(value: object) -> str:
    """One line, for any place in a document. The text's own code spans are kept, being inert."""
    pieces: list[tuple[bool, str]] = []
    for at, part in enumerate(CODE_SPAN.split(one_line(str(value)))):
        words = _WORD.split(part) if not at % 2 and _LIVE.search(part) else [part]
        pieces += [(bool(at % 2 or _LIVE.search(word)), word) for word in words if word]
    # Neighbours are joined, because the ticks of two code spans that touch would read as one delimiter.
    runs = ((as_code, "".join(text for _, text in run)) for as_code, run in groupby(pieces, key=lambda one: one[0]))
    line = "".join(_span(text) if as_code else _MARKUP.sub(r"\\\g<0>", text) for as_code, text in runs)
    return _LIST_NUMBER.sub(r"\1\\\2", _EDGES.sub(r"\\\g<0>", line))


def paragraphs(value: str) -> str:
    """Like `markdown`, keeping line breaks, flat lists and fenced code. It must start its own line."""
    parts = _FENCED.split(value.strip())
    return "".join(fenced(part) if at % 2 else "\n".join(map(_line, part.split("\n"))) for at, part in enumerate(parts))


def _line(line: str) -> str:
    item = _LIST_ITEM.fullmatch(line)
    return f"{item[1]} {markdown(item[2])}" if item else markdown(line)


def _ticks(value: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", value)), default=0))


def _span(text: str) -> str:
    ticks = _ticks(text, 1)
    return f"{ticks}{text}{ticks}" if len(ticks) == 1 else f"{ticks} {text} {ticks}"


def code(value: object) -> str:
    return _span(one_line(str(value)) or " ")


def cell(value: object) -> str:
    """A code span inside a table, where a bar would end the cell."""
    return code(value).replace("|", r"\|")


def fenced(value: str, language: str = "") -> str:
    """It must start its own line. `language` is never outside text."""
    ticks = _ticks(value, 3)
    return f"{ticks}{language}\n{plain(value)}\n{ticks}"
