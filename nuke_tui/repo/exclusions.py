"""Why a file is left out of an audit."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from pathspec import GitIgnoreSpec

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.plan import Exclusion
from nuke_tui.domain.text import plain
from nuke_tui.resources import table

_GENERATED = re.compile(r"^\W*(@generated\b|.{0,80}\bgenerated\b.{0,120}\bdo not (edit|modify)\b)", re.I | re.M)
_COLLAPSE_ABOVE = 50


def patterns(lines: Sequence[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(line.removeprefix(".") if line.startswith("./") else line for line in lines)
    except ValueError as error:
        raise NukeError(f"Not a valid pattern: {error}") from error


class Exclusions:
    def __init__(self, configured: Sequence[str], named: Sequence[str] = ()) -> None:
        """`named` are the paths that the user asked for. Asking for `vendor/x` overrides the rule for `vendor/`."""
        self._rules = table("exclusions")
        self._configured = patterns(configured)
        self._names = {why: patterns(lines) for why, lines in self._rules["names"].items()}
        asked = {part for path in named for part in path.split("/")}
        self._folders = {
            name: why for why, names in self._rules["folders"].items() for name in names if name not in asked
        }

    def by_name(self, path: str) -> str | None:
        if any("\ud800" <= letter <= "\udfff" for letter in path):
            return "its name is not UTF-8"
        if self._configured.match_file(path):
            return "excluded by settings"
        if folder := self._folder_of(path):
            return folder[1]
        return next((why for why, spec in self._names.items() if spec.match_file(path)), None)

    def _folder_of(self, path: str) -> tuple[str, str] | None:
        parts = path.split("/")[:-1]
        found = (("/".join(parts[:n]) + "/", self._folders[p]) for n, p in enumerate(parts, 1) if p in self._folders)
        return next(found, None)

    def by_content(self, path: str, text: str) -> str | None:
        if not text.strip():
            return "empty"
        if len(text) > self._rules["data_above"] and path.endswith(tuple(self._rules["data_suffixes"])):
            return "data"
        lines = text.split("\n")
        dense = len(text) > 2000 and len(text) / len(lines) > 500 and not path.endswith((".md", ".rst", ".txt"))
        if dense:
            return "minified"
        if max(map(len, lines)) > self._rules["longest_line"]:
            return f"has a line of over {self._rules['longest_line']:,} characters"
        return "generated" if _GENERATED.search("\n".join(lines[:5])) else None

    def listed(self, reasons: Iterable[tuple[str, str]]) -> list[Exclusion]:
        """One entry a file, or one for a whole vendored or generated folder that holds many."""
        entries = [(path, why, self._folder_of(path)) for path, why in reasons]
        sizes = Counter(folder for _, _, folder in entries if folder)
        shown = {folder if folder and sizes[folder] > _COLLAPSE_ABOVE else (path, why) for path, why, folder in entries}
        return [Exclusion(path=plain(path), why=why) for path, why in sorted(shown)]
