"""The functions, classes and types that a file defines."""

import posixpath
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from ast_grep_py import SgNode, SgRoot

from nuke_tui.domain.text import lines_of, one_line
from nuke_tui.resources import table

_FUNCTION_VALUES = ("arrow_function", "function_expression", "function", "class", "generator_function")
_BINDINGS = {"variable_declarator": ("name", "value"), "assignment_expression": ("left", "right")}


class Symbol(NamedTuple):
    name: str
    """With the names of those around it, as `Class.method`."""
    start: int
    end: int
    depth: int
    signature: str


@cache
def _by_suffix() -> dict[str, str]:
    return {suffix: name for name, about in table("languages").items() for suffix in about["suffixes"]}


def language_of(path: str) -> str | None:
    return _by_suffix().get(posixpath.splitext(path)[1].lower())


def family_of(path: str) -> str | None:
    """Languages of one family import each other's files."""
    language = language_of(path)
    return language and table("languages")[language].get("family", language)


def without_docstrings(path: str, text: str) -> str:
    """The same lines, with Python's long strings emptied: they hold prose and examples that look like code."""
    if language_of(path) != "Python":
        return text
    return "".join("\n" * part.count("\n") if n % 2 else part for n, part in enumerate(text.split('"""')))


def parse(path: str, text: str) -> SgNode | None:
    """The syntax tree, for a language in our table: ast-grep panics on a name that it does not know."""
    language = language_of(path)
    grammar = language and table("languages")[language].get("grammar")
    return SgRoot(text, grammar).root() if grammar else None


def symbols_in(path: str, text: str) -> list[Symbol]:
    """In the order of the file, each before those inside it."""
    root = parse(path, text)
    if root is None:
        return []
    lines = lines_of(text)
    rule: Any = {"any": [{"kind": kind} for kind in table("languages")[language_of(path) or ""]["symbols"]]}
    symbols: list[Symbol] = []
    around: list[tuple[int, Symbol]] = []
    for node in root.find_all(**rule):
        if name := _name_of(node):
            place = node.range()
            around = [entry for entry in around if entry[0] > place.start.index]
            start, end = place.start.line + 1, min(place.end.line + 1, len(lines))
            qualified = f"{around[-1][1].name}.{name}" if around else name
            symbols.append(Symbol(qualified, start, end, len(around), _signature(lines[start - 1 : end])))
            around.append((place.end.index, symbols[-1]))
    return symbols


def _name_of(node: SgNode) -> str | None:
    if fields := _BINDINGS.get(node.kind()):
        name, value = map(node.field, fields)
        return one_line(name.text(), 80) if name and value and value.kind() in _FUNCTION_VALUES else None
    name = node.field("name") or node.field("declarator") or node.field("type")
    name = name or next((child for child in node.children() if child.kind().endswith("identifier")), None)
    return one_line(name.text().partition("(")[0].lstrip("*& "), 80) if name else None


def _signature(lines: list[str]) -> str:
    text = ""
    for line in lines[:12]:
        text += f" {line}"
        if text.count("(") <= text.count(")") and not line.lstrip().startswith("@"):
            break
    return one_line(text, 200)


def enclosing(symbols: Iterable[Symbol], line: int) -> list[Symbol]:
    """The symbols that hold the line, outermost first."""
    return [symbol for symbol in symbols if symbol.start <= line <= symbol.end]


def surroundings(symbols: Iterable[Symbol], start: int, end: int, length: int, margin: int = 20) -> tuple[int, int]:
    """The lines to show for a place: the largest symbol of a readable size that holds it, or else a margin."""
    for symbol in enclosing(symbols, start):
        if end <= symbol.end and symbol.end - symbol.start <= 8 * margin:
            return max(1, symbol.start - 2), symbol.end
    return max(1, start - margin), min(length, end + margin)
