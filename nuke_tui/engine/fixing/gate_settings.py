"""Telling whether an edit changes what the gates do."""

import configparser
import json
import posixpath
import shlex
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from nuke_tui.domain.plan import Gate
from nuke_tui.repo.packing import is_test
from nuke_tui.resources import table
from nuke_tui.settings.decoding import decode


def changes_the_gates(path: str, old: bytes | None, new: bytes | None, gates: Sequence[Gate]) -> bool:
    rules, name = table("fixing")["settings"], posixpath.basename(path)
    if any(fnmatchcase(name.lower(), pattern) for pattern in rules["files"]) or path in _runners(gates):
        return True
    parts = rules["parts"].get(name, ())
    try:
        return any(_part(name, old, part) != _part(name, new, part) for part in parts)
    except (ValueError, configparser.Error):
        return True


def _runners(gates: Sequence[Gate]) -> set[str]:
    """The files that the commands themselves are: `./check.sh`, `sh check.sh`, or the Makefile of `make test`."""
    found = set()
    for gate in gates:
        for command in gate.checks.values():
            with suppress(ValueError):
                words = shlex.split(command)
                scripts = [word for at, word in enumerate(words) if at == 0 or words[at - 1] in ("sh", "bash", "&&")]
                scripts += ["Makefile"] * ("make" in words) + ["justfile"] * ("just" in words)
                found |= {posixpath.normpath(gate.folder + script) for script in scripts}
    return {path for path in found if not is_test(path)}


def _part(name: str, data: bytes | None, part: str) -> Any:
    if data is None:
        return None
    if name.endswith(".cfg"):
        sections = configparser.RawConfigParser()
        sections.read_string(decode(data))
        return {title: dict(sections[title]) for title in sections if title.startswith(part)} or None
    value: Any = (json.loads if name.endswith(".json") else tomllib.loads)(decode(data))
    for key in part.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value
