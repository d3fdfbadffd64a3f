"""Ruff's bug and security rules, on a copy of the text in a folder of our own."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruff import find_ruff_bin

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.findings import Candidate
from nuke_tui.domain.text import MASK, one_line
from nuke_tui.repo.analyzers.rules import Rule, site_at
from nuke_tui.resources import table

_SYNTAX = "invalid-syntax"
_OPTIONS = ("--isolated", "--no-cache", "--no-respect-gitignore", "--exit-zero", "--quiet", "--output-format=json")
_NEWEST = "--target-version=py314"
_SECONDS = 300


def python_faults(texts: dict[str, str]) -> list[Candidate]:
    paths = [path for path in texts if path.endswith(".py")]
    if not paths:
        return []
    groups = table("analyzers-python").values()
    rules = {code: rule for group in groups for rule in [Rule.model_validate(group)] for code in group["codes"]}
    found: dict[object, Candidate] = {}
    for number, hit in _ruff([texts[path] for path in paths], [code for code in rules if code != _SYNTAX]):
        path, code, message = paths[number], hit["code"], one_line(hit["message"], 200)
        site = site_at(texts, path, hit["location"]["row"])
        if code not in rules or not rules[code].applies(path, f"{message}\n{site.quote}"):
            continue
        if code == _SYNTAX and MASK in texts[path]:
            continue
        title = f"The file does not parse: {message}" if code == _SYNTAX else f"{message} ({code})"
        # One slip of the syntax brings many messages, and only the first is its cause.
        same = path if code == _SYNTAX else (path, site.line, title)
        found.setdefault(same, rules[code].candidate(title, [site], [f"Ruff reports {code} here: {message}"]))
    return list(found.values())


def _ruff(sources: list[str], codes: list[str]) -> list[tuple[int, dict[str, Any]]]:
    """Each hit with the number of its source, in order."""
    with TemporaryDirectory(prefix="nuke-") as scratch:
        # Neutral names, so that Ruff's own list of folders to skip hides nothing.
        for number, source in enumerate(sources):
            Path(scratch, f"{number}.py").write_text(source, encoding="utf-8", errors="replace")
        command = [find_ruff_bin(), "check", *_OPTIONS, _NEWEST, f"--select={','.join(codes)}", "."]
        done = subprocess.run(
            command, cwd=scratch, env={}, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=False
        )
    if done.returncode:
        raise NukeError(done.stderr.decode(errors="replace") or f"it ended with status {done.returncode}")
    hits = [(int(Path(hit["filename"]).stem), hit) for hit in json.loads(done.stdout)]
    return sorted(hits, key=lambda entry: (entry[0], entry[1]["location"]["row"], entry[1]["location"]["column"]))
