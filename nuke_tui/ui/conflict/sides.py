"""What each side of a conflict shows: its lines, and the findings that it fixes."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff

from rich.text import Text

from nuke_tui.domain.conflicts import Hunk
from nuke_tui.domain.text import counted, lines_of, plain
from nuke_tui.repo.merging import BASE, OURS, THEIRS, Merger, Version
from nuke_tui.settings.decoding import decode, encoding_of
from nuke_tui.ui.conflict.resolution import Sheet

_MOST_LINES = 400
_COMPARED_UP_TO = 4000


@dataclass(frozen=True)
class Fix:
    key: str
    stage: int
    lines: dict[str, set[bytes]]
    """The lines that it added or removed, in each file that it changed."""

    @classmethod
    def read(cls, merger: Merger, commit: str, key: str, stage: int) -> "Fix":
        """Blocking."""
        paths = merger.git.fields("diff", "-z", "--name-only", "--no-renames", f"{commit}^", commit, "--")
        lines = {p: _bare(merger.content(f"{commit}^", p)) ^ _bare(merger.content(commit, p)) for p in paths}
        return cls(key, stage, lines)


def _bare(content: bytes) -> set[bytes]:
    return set(filter(None, map(bytes.strip, content.splitlines())))


def _part(hunk: Hunk, stage: int) -> bytes:
    return {OURS: hunk.ours, BASE: hunk.base or b"", THEIRS: hunk.theirs}[stage]


def fixed_by(fixes: list[Fix], sheet: Sheet, at: int, stage: int) -> list[str]:
    """The keys of the findings whose fixes made this side of the hunk or, failing that, changed this file."""
    in_file = [fix for fix in fixes if fix.stage == stage and fix.lines.keys() & set(sheet.conflict.paths)]
    lines = _bare(_part(sheet.hunks[at], stage)) ^ _bare(_part(sheet.hunks[at], BASE)) if sheet.hunks else set()
    return [fix.key for fix in [fix for fix in in_file if fix.lines.get(sheet.path, set()) & lines] or in_file]


def side_text(sheet: Sheet, at: int, stage: int, context: int) -> Text:
    """Blocking."""
    if not sheet.hunks:
        return _whole(sheet.conflict.versions.get(stage), sheet.conflict.versions.get(BASE), stage)
    hunk, found = sheet.hunks[at], sheet.found or b""
    encoding = encoding_of(sheet.conflict.versions[OURS].content)

    def text(content: bytes) -> str:
        return plain(decode(content, encoding)).expandtabs(4)

    above = lines_of(text(found[sheet.hunks[at - 1].end if at else 0 : hunk.start]))
    below = lines_of(text(found[hunk.end : sheet.hunks[at + 1].start if at + 1 < len(sheet.hunks) else None]))
    own = _emphasised(text(_part(hunk, stage)), text(_part(hunk, BASE)))
    absent = "(not shown: this merge was begun without it)" if stage == BASE and hunk.base is None else "(no lines)"
    rows = [
        *(Text(f"  {line}", "dim") for line in above[max(0, len(above) - context) :]),
        *(Text("▌ ") + line for line in (own.split("\n") if own else [Text(absent, "italic")])),
        *(Text(f"  {line}", "dim") for line in below[:context]),
    ]
    return Text("\n").join(rows)


def _emphasised(side: str, base: str) -> Text:
    """The side's lines, with the words that the base lacks underlined."""
    if len(side) + len(base) > _COMPARED_UP_TO:
        return Text(side)
    old, new = (re.findall(r"\w+|\W", text) for text in (base, side))
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return Text.assemble(
        *(("".join(new[i:j]), "" if tag == "equal" else "bold underline") for tag, _, _, i, j in changes)
    )


def _whole(version: Version | None, base: Version | None, stage: int) -> Text:
    if version is None:
        return Text("The file is deleted." if base and stage != BASE else "There is no such file.", "italic")
    rows = [f"Renamed to {version.path}."] if base and version.path != base.path else []
    rows += [f"Its mode is now {version.mode}."] if base and version.mode != base.mode else []
    if version.mode in ("120000", "160000"):
        rows.append(f"{'A link to' if version.mode == '120000' else 'A submodule at'} {decode(version.content)}")
    elif encoding_of(version.content) is None:
        rows.append(f"A binary file of {counted(len(version.content), 'byte')}, object {version.name[:10]}.")
    else:
        body = changes_text(base.content, version.content) if base and stage != BASE else _listed(version.content)
        return Text("\n").join([*(Text(plain(row), "italic") for row in rows), body])
    return Text(plain("\n".join(rows)), "italic")


def _listed(content: bytes) -> Text:
    return _capped([Text(f"  {line}") for line in _shown_lines(content)])


def _shown_lines(content: bytes) -> list[str]:
    return lines_of(plain(decode(content)).expandtabs(4))


def changes_text(old: bytes, new: bytes) -> Text:
    """Blocking."""
    rows = list(unified_diff(_shown_lines(old), _shown_lines(new), n=1, lineterm=""))[2:]
    styles = {"+": "bold", "-": "strike"}
    return _capped([Text(row, styles.get(row[0], "dim")) for row in rows] or [Text("No line differs.", "italic")])


def _capped(rows: list[Text]) -> Text:
    rest = [Text(f"… {counted(len(rows) - _MOST_LINES, 'more line')}", "italic")] if len(rows) > _MOST_LINES else []
    return Text("\n").join(rows[:_MOST_LINES] + rest)
