"""Our end of the process that holds LiteLLM."""

import asyncio
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from nuke_tui.agents.faults import ProviderError, provider_error
from nuke_tui.agents.replies import Reply
from nuke_tui.domain.text import one_line

__all__ = ["Gateway", "ProviderError", "gateway"]

Json = dict[str, Any]


class Gateway:
    """Tied to no event loop, so that one process serves every run of a sitting."""

    def __init__(self) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (open for as long as the process lives)
        # Started by path, with no folder of the repository on its import path, and out of reach of Ctrl-C.
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("gateway_process.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            cwd="/",
            start_new_session=True,
        )
        self._numbers = count()
        self._outbox: SimpleQueue[Json] = SimpleQueue()
        self._waiting: dict[int, Callable[[Json], object]] = {}
        self._last_words: Json | None = None
        for work in (self._send, self._receive):
            threading.Thread(target=work, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._last_words is None

    @property
    def pid(self) -> int:
        return self._process.pid

    def _send(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            while True:
                self._process.stdin.write(json.dumps(self._outbox.get()).encode() + b"\n")
                self._process.stdin.flush()

    def _receive(self) -> None:
        assert self._process.stdout
        with suppress(ValueError):
            for news in map(json.loads, self._process.stdout):
                self._deliver(news["id"], news)
        self._process.kill()
        status = self._process.wait()
        self._errors.seek(0)
        cause = one_line(self._errors.read().decode(errors="replace").strip().rpartition("\n")[2], 200)
        self._last_words = {"fault": {"message": f"the model process ended ({status}) {cause}"}}
        for number in list(self._waiting):
            self._deliver(number, self._last_words)

    def _deliver(self, number: int, news: Json) -> None:
        if deliver := self._waiting.get(number):
            with suppress(RuntimeError):  # Its loop has closed.
                deliver(news)

    async def complete(self, params: Json, timeout: float, on_delta: Callable[[str], None]) -> Reply:
        loop, number = asyncio.get_running_loop(), next(self._numbers)
        inbox: asyncio.Queue[Json] = asyncio.Queue()
        self._waiting[number] = lambda news: loop.call_soon_threadsafe(inbox.put_nowait, news)
        self._outbox.put({"id": number, "params": params, "timeout": timeout})
        try:
            while "delta" in (news := self._last_words or await inbox.get()):
                on_delta(news["delta"])
        except asyncio.CancelledError:
            self._outbox.put({"id": number, "cancel": True})
            raise
        finally:
            del self._waiting[number]
        if "fault" in news:
            raise provider_error(**news["fault"])
        return Reply.model_validate(news["reply"])


_current: Gateway | None = None


def gateway() -> Gateway:
    """The running gateway. The first call starts it and returns at once, so call it early to hide the import."""
    global _current
    if _current is None or not _current.alive:
        _current = Gateway()
    return _current
