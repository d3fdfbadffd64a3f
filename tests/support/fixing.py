"""A small tested project, an audit of it, and a scripted fixer."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

import pytest

from nuke_tui.repo.sandbox import why_no_sandbox
from tests.support.endpoint import Reply, finding
from tests.support.repos import DIVISION, STATS

needs_sandbox = pytest.mark.skipif(bool(why_no_sandbox()), reason=str(why_no_sandbox()))
needs_node = pytest.mark.skipif(not shutil.which("npm"), reason="Node.js and npm are not installed")

TEST = """import unittest

from stats import mean


class Mean(unittest.TestCase):
    def test_{name}(self):
        self.assertEqual(mean({values}), {expected})
"""
OLD_TEST = TEST.format(name="of_two", values=[1, 3], expected=2)
NEW_TEST = TEST.format(name="of_nothing", values=[], expected=0)
# unittest starts ten times as fast as pytest does.
PROJECT = {"stats.py": STATS, "test_stats.py": OLD_TEST, "nuke.toml": '[[gates]]\ntest = "python -m unittest"\n'}


def edit(path, old, new):
    return "edit", {"path": path, "old": old, "new": new}


def write(path, content):
    return "write", {"path": path, "content": content}


GUARD = edit("stats.py", "return total / len(values)", "return total / len(values) if values else 0")
RIGHT_FIX = [GUARD, write("test_empty.py", NEW_TEST)]


def fixer(*tries, claims=()):
    """Each try is the tool calls of one cycle, and the last serves for all later ones."""

    def script(request):
        calls = tries[min(int(request.agent.split("-")[-1].split(".")[0]), len(tries)) - 1]
        return Reply(calls=list(calls)) if calls and not request.turn else {"summary": "Guard it.", "claims": claims}

    return script


def audit(repo, endpoint, *findings, more=()):
    found = list(findings) or [finding(*DIVISION)]
    endpoint.on("auditor", lambda request: {"findings": found} if request.agent == "behavioral-1" else None)
    result = repo.run("audit", "micro", "--json", *more, *endpoint.flags())
    assert result.code == 0, result.err
    endpoint.requests.clear()
    return result.json


def fix(repo, endpoint, *arguments):
    return repo.run("fix", "--json", *arguments, *endpoint.flags())


def entry(result, name="F-001"):
    return next(one for one in result.json["findings"] if one["id"] == name)


def fingerprint(repo):
    """All that is the user's: every file's bytes and mode, the index, HEAD, the branches and the stash."""
    files = {}
    for folder, folders, names in os.walk(repo.root):
        folders[:] = [name for name in folders if name not in (".git", ".nuke")]
        for path in (Path(folder, name) for name in names):
            content = os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
            files[str(path)] = path.lstat().st_mode, hashlib.sha256(content).hexdigest()
    own = [path.read_bytes() for name in ("index", "HEAD", "config") if (path := repo.root / ".git" / name).exists()]
    refs = [line for line in repo.git("for-each-ref").splitlines() if "refs/heads/nuke/" not in line]
    return files, own, refs, repo.git("stash", "list"), repo.git("worktree", "list")


def use_this_python(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
