"""Prompts and reports are templates in `references/`. A missing variable is an error."""

from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from nuke_tui.domain import text
from nuke_tui.resources import REFERENCES
from nuke_tui.resources.markdown import cell, code, fenced, markdown, paragraphs

__all__ = ["cell", "code", "fenced", "markdown", "paragraphs", "render"]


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
