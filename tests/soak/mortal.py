"""The real command line in a process of its own, which `kill -9` ends at a chosen point.

It and its model process are forked from one that has done the imports, which would take most of the soak's time.
"""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from nuke_tui import cli
from nuke_tui.agents import gateway, gateway_process
from nuke_tui.store.log import EventLog
from tests.support.repos import Result

KILLED = -signal.SIGKILL
PATIENCE = 60
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.soak.warm"])


def run(place, arguments, death=None):
    """`death` is (step, seconds): the kill comes that long after that step. The code is None after a hang."""
    process = _FORKS.Process(target=_live, args=(place, list(map(str, arguments)), death))
    process.start()
    process.join(PATIENCE)
    code = process.exitcode
    process.kill()
    process.join()
    return Result(code, (place / "out").read_text(), (place / "err").read_text())


def survivors(place):
    """The command lines of the processes that work in `place`, or name it."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            command = (process / "cmdline").read_text(errors="replace").replace("\0", " ")
            if command and f"{place}/" in f"{command} {(process / 'cwd').readlink()}/":
                found.append(command[:200])
    return found


def _live(place, arguments, death):
    for name in [name for name in os.environ if name.startswith(("NUKE_", "GIT_", "GITHUB_"))]:
        del os.environ[name]
    os.environ |= {f"XDG_{kind}_HOME": str(place / kind.lower()) for kind in ("CONFIG", "STATE", "DATA")}
    os.environ |= {"OPENAI_API_KEY": "test", "ANTHROPIC_API_KEY": "test", "NO_PROXY": "127.0.0.1"}
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    os.chdir(place / "repo")
    for number, name in enumerate(("out", "err"), 1):
        os.dup2(os.open(place / name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
    with patch.object(gateway, "subprocess", SimpleNamespace(Popen=_forked_model_process, PIPE=None)):
        gateway.gateway()
    if death:
        _doom(*death)
    sys.exit(cli.run(arguments))


def _forked_model_process(*_, stderr, **__):
    (requests, to_requests), (replies, to_replies) = os.pipe(), os.pipe()
    if (pid := os.fork()) == 0:
        for number, descriptor in enumerate((requests, to_replies, stderr.fileno())):
            os.dup2(descriptor, number)
        os.close(to_requests)
        sys.stdin = os.fdopen(0)
        try:
            asyncio.run(gateway_process.serve())
        finally:
            os._exit(1)
    os.close(requests)
    os.close(to_replies)
    pipes = {"stdin": os.fdopen(to_requests, "wb"), "stdout": os.fdopen(replies, "rb")}
    return SimpleNamespace(
        pid=pid, kill=partial(os.kill, pid, signal.SIGKILL), wait=partial(os.waitpid, pid, 0), **pipes
    )


def _doom(step, seconds):
    """A step is a write to the log, a file put in its place or a program started, so all phases have many."""
    steps, write = count(), EventLog.write
    die = threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGKILL))
    die.daemon = True

    def take_step():
        if next(steps) == step:
            die.start()

    EventLog.write = lambda *arguments: take_step() or write(*arguments)
    sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "os.rename") and take_step())
