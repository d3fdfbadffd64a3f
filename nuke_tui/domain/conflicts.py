"""A file with conflict markers, as bytes: what is not picked or dropped stays exactly as it was."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Choice = Literal["ours", "theirs", "both"]
MARKER_SIZE = 7
_MARKER = re.compile(rb"(<{7,}|\|{7,}|>{7,})(?: .*)?\r?\n?|(={7,})\r?\n?")


def _lines(content: bytes) -> list[bytes]:
    """As git splits them: only at a line feed."""
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _marker(line: bytes) -> bytes:
    return (found[1] or found[2]) if (found := _MARKER.fullmatch(line)) else b""


def marker_size(versions: Sequence[bytes]) -> int:
    """The shortest markers that no line of the file's own, such as a heading's underline, can be taken for."""
    taken = {len(_marker(line)) for version in versions for line in _lines(version)}
    return next(size for size in range(MARKER_SIZE, MARKER_SIZE + len(taken) + 1) if size not in taken)


def has_markers(content: bytes, versions: Sequence[bytes]) -> bool:
    """Whether `content` has more lines of some marker than its merged `versions` can account for."""

    def markers(text: bytes) -> list[bytes]:
        return [line.rstrip() for line in _lines(text) if _marker(line)]

    own, found = [line for version in versions for line in markers(version)], markers(content)
    # A lone row of `=` is more likely an underline of the person's own, unless it has git's length.
    return any(found.count(line) > own.count(line) for line in found if line[:1] != b"=" or len(line) == MARKER_SIZE)


@dataclass(frozen=True)
class Hunk:
    start: int
    end: int
    """The bytes that it takes up, markers included."""
    ours: bytes
    base: bytes | None
    theirs: bytes


def hunks_in(content: bytes, versions: Sequence[bytes]) -> list[Hunk]:
    """The conflicts that can be told apart for sure. `has_markers` still sees any other."""
    own = {line.rstrip() for version in versions for line in _lines(version) if _marker(line)}
    hunks, at, start, size = [], 0, 0, 0
    parts: list[list[bytes]] = []
    order = b""
    for line in _lines(content):
        marker = _marker(line)
        if marker.startswith(b"<") and line.rstrip() not in own:
            start, size, order, parts = at, len(marker), b"<", [[]]
        elif order and len(marker) == size and marker.startswith(b">"):
            if order in (b"<=", b"<|="):
                ours, *base, theirs = (b"".join(part) for part in parts)
                hunks.append(Hunk(start, at + len(line), ours, base[0] if base else None, theirs))
            order = b""
        elif order and len(marker) == size:
            order += marker[:1]
            parts.append([])
        elif order:
            parts[-1].append(line)
        at += len(line)
    return hunks


def resolve(content: bytes, hunk: Hunk, choice: Choice, ours: bytes, theirs: bytes) -> bytes:
    """`content` with one hunk decided. `ours` and `theirs` are the whole file on each side."""
    if choice == "both":
        text = hunk.ours + (hunk.theirs.removeprefix(BOM_UTF8) if hunk.ours.startswith(BOM_UTF8) else hunk.theirs)
        if hunk.theirs.startswith(BOM_UTF8) and not hunk.ours.startswith(BOM_UTF8):
            text = BOM_UTF8 + hunk.ours + hunk.theirs.removeprefix(BOM_UTF8)
    else:
        text = hunk.ours if choice == "ours" else hunk.theirs
    last = ours if choice == "ours" or (choice == "both" and not hunk.theirs) else theirs
    # git ends each side with a line end, so that the next marker starts a line.
    if hunk.end == len(content) and text and not last.endswith(b"\n"):
        text = text.removesuffix(b"\n").removesuffix(b"" if last.endswith(b"\r") else b"\r")
    return content[: hunk.start] + text + content[hunk.end :]
