"""Running a command so that nothing of it outlives its time limit, a cancellation or this process."""

import asyncio
import os
import re
import signal
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from nuke_tui.domain.text import duration, plain

_KEPT_BYTES = 8_000_000
_MOST_BYTES = 200_000_000
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# The pipe on standard input closes when we die, however we die, and the watcher then kills the process group.
_WATCHED = 'exec 3<&0 </dev/null; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'


class Ran(NamedTuple):
    code: int | None
    """None when it was stopped."""
    output: str
    seconds: float


async def run_process(arguments: list[str], folder: Path, env: dict[str, str], timeout: float) -> Ran:
    began, stopped = time.monotonic(), ""
    lifeline, held = os.pipe()
    with TemporaryFile() as output, os.fdopen(lifeline), os.fdopen(held, "w"):
        process = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", _WATCHED, "sh", *arguments),
            cwd=folder,
            env=env,
            stdin=lifeline,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            while process.returncode is None and not stopped:
                with suppress(TimeoutError):
                    await asyncio.wait_for(process.wait(), min(1.0, timeout))
                if process.returncode is None and time.monotonic() - began >= timeout:
                    stopped = f"\n(stopped at the time limit of {duration(timeout)})"
                elif os.fstat(output.fileno()).st_size > _MOST_BYTES:
                    stopped = f"\n(stopped after {_MOST_BYTES // 1_000_000} MB of output)"
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
        output.seek(max(0, os.fstat(output.fileno()).st_size - _KEPT_BYTES))
        text = await asyncio.to_thread(_readable, output.read(_KEPT_BYTES))
    return Ran(None if stopped else process.returncode, text + stopped, time.monotonic() - began)


def _readable(output: bytes) -> str:
    return plain(re.sub(r"\r\n?", "\n", _COLOURS.sub("", output.decode(errors="replace"))))
