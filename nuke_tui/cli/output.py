"""Standard output and standard error."""

import json
import os
import sys
from typing import Any

from nuke_tui.domain.text import plain


def say(text: str, *, aside: bool = False) -> None:
    """`aside` is for progress and errors. A reader that has gone away stops nothing, and changes no exit code."""
    stream = sys.stderr if aside else sys.stdout
    encoding = stream.encoding or "utf-8"
    try:
        print(plain(text).rstrip("\n").encode(encoding, "replace").decode(encoding), file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say_json(document: Any) -> None:
    say(json.dumps(document, indent=1))


def refuse(command: str, message: str, *, as_json: bool, failed: bool) -> int:
    """End a command that made no run, because the request was bad or there was nothing to do."""
    if failed or as_json:
        say(f"nuke-tui: {message}", aside=True)
    if as_json:
        from nuke_tui.domain.outcome import Outcome, Status
        from nuke_tui.domain.summary import without_run

        say_json(without_run(command, Outcome(status=Status.STOPPED if failed else Status.DONE, reason=message)))
    elif not failed:
        say(message)
    return 2 if failed else 0
