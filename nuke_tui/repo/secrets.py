"""Finding secrets, and masking them without moving a line."""

import json
import os
import re
import subprocess
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import MASK, digest, one_line
from nuke_tui.resources import table

# Without the first two, Kingfisher sends what it finds to each provider, and calls home.
_OPTIONS = ("--no-validate", "--no-update-check", "--no-ignore", "--no-dedup", "--turbo", "--quiet", "--format=jsonl")
_FOUND_NONE, _FOUND_SOME = 0, 200
_DISTINCTIVE = 12
"""A value this long is masked wherever it stands. A shorter one may be a common word, and is masked on its line."""
_WORDS = re.compile(r"(?:[A-Za-z][a-z]+\d{0,2}|v\d)(?:[_-](?:[A-Za-z][a-z]+\d{0,2}|v?\d))+")
"""Words joined like this may be a weak password, or a name that the code uses elsewhere: it is masked on its line."""
_NAME = re.compile(r"[A-Z]+\d{0,2}(?:_[A-Z]+\d{0,2}){2,}|X(?:-[A-Za-z]+\d{0,2})+")
"""The name of a variable or a header, which says where a secret is and is none."""
SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)


class Leak(Record):
    path: str
    line: int
    rule: str


class _Hit(NamedTuple):
    path: str
    line: int
    rule: str
    value: str


class Masker:
    """Remembers every secret that it has seen, so one found in a file is masked in all later text too."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        in_environment = (value for name, value in os.environ.items() if SECRET_VARIABLE.search(name))
        self._known = {value for value in (*known, *in_environment) if _distinctive(value)}

    def mask_files(self, texts: dict[str, str]) -> tuple[dict[str, str], list[Leak]]:
        hits = [*_scanned(texts), *(hit for path, text in texts.items() for hit in _by_pattern(path, text))]
        values = {hit.value for hit in hits}
        self._known = self._known | {v for v in values if "\n" in v or (_distinctive(v) and not _WORDS.fullmatch(v))}
        masked = dict(texts)
        for hit in hits:
            # The scanner may give a value in another form than it stands in, and then its whole line goes.
            literal = hit.value in texts[hit.path]
            if not literal or hit.value not in self._known:
                lines = masked[hit.path].split("\n")
                on_its_line = hit.value in texts[hit.path].split("\n")[hit.line - 1]
                for at in [hit.line - 1] if on_its_line or not literal else range(len(lines)):
                    lines[at] = lines[at].replace(hit.value, MASK) if literal else MASK
                masked[hit.path] = "\n".join(lines)
        leaks = {(hit.path, hit.line): Leak(path=hit.path, line=hit.line, rule=hit.rule) for hit in reversed(hits)}
        return {path: self._mask_known(text) for path, text in masked.items()}, [leaks[at] for at in sorted(leaks)]

    def mask(self, text: str) -> str:
        """For errors and command output: known values and plain patterns, without starting the scanner."""
        for hit in _by_pattern("", text):
            text = _replace(text, hit.value)
        return self._mask_known(text)

    def _mask_known(self, text: str) -> str:
        for value in sorted((value for value in self._known if value in text), key=len, reverse=True):
            text = _replace(text, value)
        return text


def _replace(text: str, value: str) -> str:
    return text.replace(value, "\n".join(MASK if line else "" for line in value.split("\n")))


def _looks_random(value: str) -> bool:
    mixed = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    return mixed and len(set(value)) >= 7 and not value.startswith(("/", "~"))


def _distinctive(value: str) -> bool:
    return len(value) >= _DISTINCTIVE and _looks_random(value)


def _by_pattern(path: str, text: str) -> Iterator[_Hit]:
    lowered = text.lower()
    for rule, about in table("secrets").items():
        if path.lower().endswith(tuple(about.get("suffixes", [""]))) and any(w in lowered for w in about["needs"]):
            for match in re.finditer(about["pattern"], text):
                if not about.get("must_look_random") or (_looks_random(match[1]) and not _NAME.fullmatch(match[1])):
                    yield _Hit(path, text.count("\n", 0, match.start(1)) + 1, rule, match[1])


_SCANS: dict[str, list[_Hit]] = {}
"""By a file's path and text. The scanner is slow to start, and fixing shows it the same files again and again."""
_WAITING: dict[str, tuple[str, str]] = {}
"""The paths and texts that are asked for during one scan, which all go into the next."""
_SCANNING = threading.Lock()


def _scanned(texts: dict[str, str]) -> list[_Hit]:
    keys = {path: digest(path, text) for path, text in texts.items()}
    if new := {key: (path, texts[path]) for path, key in keys.items() if key not in _SCANS}:
        _WAITING.update(new)
        with _SCANNING:
            if not new.keys() <= _SCANS.keys():
                asked = new | {key: _WAITING.pop(key) for key in list(_WAITING)}
                # A key before each path tells two texts of one file apart, and keeps its suffix.
                files = {f"{key}/{path}": text for key, (path, text) in asked.items() if key not in _SCANS}
                found: dict[str, list[_Hit]] = {name.partition("/")[0]: [] for name in files}
                for hit in _kingfisher(files):
                    key, _, path = hit.path.partition("/")
                    found[key].append(hit._replace(path=path))
                _SCANS.update(found)
    return [hit for key in keys.values() for hit in _SCANS[key]]


def _kingfisher(texts: dict[str, str]) -> Iterator[_Hit]:
    from kingfisher import get_binary_path

    paths = list(texts)
    with TemporaryDirectory(prefix="nuke-") as scratch:
        # Neutral names: a file called `.gitignore`, or kept under `tests/`, must be scanned like any other.
        for number, path in enumerate(paths):
            suffix = re.sub(r"\W", "", PurePosixPath(path).suffix)[:10] or "txt"
            Path(scratch, f"{number}.{suffix}").write_text(texts[path], encoding="utf-8", errors="replace")
        command = [get_binary_path(), "scan", scratch, *_OPTIONS]
        done = subprocess.run(command, cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode not in (_FOUND_NONE, _FOUND_SOME):
        cause = one_line(done.stderr.decode(errors="replace"), 300)
        raise NukeError(f"The secret scanner failed, and nothing is sent unmasked: {cause}")
    for row in map(json.loads, done.stdout.splitlines()):
        if found := row.get("finding"):
            yield _Hit(paths[int(Path(found["path"]).stem)], found["line"], row["rule"]["name"], found["snippet"])
