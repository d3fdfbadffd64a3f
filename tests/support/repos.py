"""Real git repositories, and the real command line run on them."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from nuke_tui import cli
from nuke_tui.store import folders

STATS = '''"""Small statistics."""


def mean(values):
    total = sum(values)
    return total / len(values)


def spread(values):
    return max(values) - min(values)
'''
DIVISION = ("stats.py", 6, "return total / len(values)")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Repo:
    def __init__(self, root: Path, git=True):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        if git:
            self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "-m", "change")
        return self

    def run(self, *arguments):
        """In this process, so that every test shares one import of LiteLLM."""
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = cli.run(["-C", str(self.root), *map(str, arguments)])
        for crash in self.root.glob(".nuke/*/crash.log"):
            raise AssertionError(crash.read_text())
        return Result(code, out.getvalue(), err.getvalue())

    def spawn(self, *arguments, **options):
        """In a process of its own, for tests of signals and pipes. Each that calls a model costs seconds."""
        command = [sys.executable, "-P", "-m", "nuke_tui", *map(str, arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        env = os.environ | {"PYTHONPATH": str(Path(cli.__file__).parents[2])} | options.pop("env", {})
        return subprocess.Popen(command, cwd=self.root, env=env, text=True, **pipes | options)

    @property
    def last_run(self):
        return folders.find_run(self.root, None)

    def report(self, name):
        return (self.last_run / name).read_text()
