"""Replacing a passage in a file, and no other byte."""

import codecs
import re
from itertools import takewhile

from nuke_tui.agents.tools import ToolError
from nuke_tui.domain.text import MASK
from nuke_tui.settings.decoding import encoding_of

_LINE_END = r"\r\n|\r(?!\n)|(?<!\r)\n"
# These codecs would write a byte order mark of their own choice. The plain ones keep the file's as a character.
_MARKED = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
NO_MASKS = f"{MASK} stands for a secret and cannot be written. Leave that text as it is, or remove it."


def replace_exactly(data: bytes, old: str, new: str) -> bytes:
    """`old` and `new` are as a model sees text: with plain newlines, and with secrets masked."""
    codec = next((name for mark, name in _MARKED.items() if data.startswith(mark)), None) or encoding_of(data)
    codec = "utf-8" if codec == "ascii" else codec
    try:
        text = data.decode(codec or "", "surrogateescape")
        if text.encode(codec or "", "surrogateescape") != data:
            raise UnicodeError
    except (UnicodeError, LookupError):
        raise ToolError("This file is not text that can be edited without changing other bytes.") from None

    masked = MASK not in text
    before, after = _units(old, masked), _units(new, masked)
    if not before and text:
        raise ToolError("`old` is empty. To add text, give a line next to it in both `old` and `new`.")
    if before == after:
        raise ToolError("`old` and `new` are the same.")
    if MASK in before[:1] + before[-1:]:
        raise ToolError(f"`old` must not begin or end with {MASK}. Take in the text on both sides of it.")
    # What both share at either end is left alone, with its own line ends and secrets.
    head = _shared(before, after)
    foot = _shared(before[head:][::-1], after[head:][::-1])
    middle = after[head : len(after) - foot]
    if MASK in middle:
        raise ToolError(NO_MASKS)
    parts = before[:head], before[head : len(before) - foot], before[len(before) - foot :]
    matches = list(re.finditer("(?={}({}){})".format(*map(_pattern, parts)), text))
    if not matches:
        raise ToolError("`old` is not in the file. Copy it exactly, with its indentation and without the `N|` marks.")
    if len(matches) > 1:
        raise ToolError(f"`old` is in the file {len(matches)} times. Give more of the lines around it.")

    start, end = matches[0].span(1)
    nearest = re.compile(_LINE_END).search(text, start) or re.search(_LINE_END, text)
    added = "".join(middle).replace("\n", nearest[0] if nearest else "\n")
    try:
        added.encode(codec or "")
    except UnicodeError:
        raise ToolError(f"The file is in {codec}, which cannot hold all of `new`. Use an escape sequence.") from None
    return (text[:start] + added + text[end:]).encode(codec or "", "surrogateescape")


def _shared(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _units(text: str, masked: bool) -> list[str]:
    """Characters, with a mask as one."""
    text = text.replace("\r\n", "\n")
    return re.findall(f"{re.escape(MASK)}|.", text, re.DOTALL) if masked else list(text)


def _pattern(units: list[str]) -> str:
    special = {"\n": f"(?:{_LINE_END})", MASK: r"[^\r\n]+?"}
    return "".join(special.get(unit) or re.escape(unit) for unit in units)
