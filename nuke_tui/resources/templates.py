"""Prompts and reports are templates in `references/`. A missing variable is an error."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from nuke_tui.domain import text
from nuke_tui.resources import REFERENCES

# What could start a link, an image, HTML, emphasis or a table cell. An underscore inside a word is inert.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&]|(?<![^\W_])_|_(?![^\W_])")
_CODE_SPAN = re.compile(r"(?<!`)`([^`|]+)`(?!`)")


def markdown(value: object) -> str:
    """Outside text as one line of Markdown that shows as it is. Plain code spans are kept, being inert."""
    parts = _CODE_SPAN.split(text.one_line(str(value)))
    return "".join(f"`{part}`" if at % 2 else _MARKUP.sub(r"\\\g<0>", part) for at, part in enumerate(parts))


def paragraphs(value: str) -> str:
    """Like `markdown`, keeping line breaks and lists but no headings."""
    return "\n".join(re.sub(r"^(#|=+$|-+$)", r"\\\1", markdown(line)) for line in value.strip().split("\n"))


def _ticks(value: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", value)), default=0))


def code(value: object) -> str:
    line = text.one_line(str(value))
    ticks = _ticks(line, 1)
    return f"{ticks}{line}{ticks}" if len(ticks) == 1 else f"{ticks} {line} {ticks}"


def cell(value: object) -> str:
    """A code span inside a table, where a bar would end the cell."""
    return code(value).replace("|", r"\|")


def fenced(value: str) -> str:
    ticks = _ticks(value, 3)
    return f"{ticks}\n{text.plain(value)}\n{ticks}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(REFERENCES),
        undefined=StrictUndefined,
        autoescape=select_autoescape(["html"]),
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"md": markdown, "paragraphs": paragraphs, "code": code, "cell": cell, "fenced": fenced}
    for helper in (text.amount, text.money, text.duration, text.counted, text.some, text.one_line):
        environment.filters[helper.__name__] = helper
    return environment


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(**values).strip() + "\n"
