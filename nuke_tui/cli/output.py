"""Standard output and standard error."""

import errno
import json
import os
import re
import sys
from io import TextIOWrapper
from typing import Any, TextIO

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.text import plain

# GitHub's runner obeys a line of the log that begins with `::`, or holds `##[` anywhere.
_RUNNER_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)|(##)(?=\[)", re.MULTILINE)


def under_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def _print(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    try:
        print(plain(text).rstrip("\n").encode(encoding, "replace").decode(encoding), file=stream, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A terminal that has closed is a reader gone; a result cut short by a full disk must not pass for whole.
        if stream is sys.stdout and error.errno not in (errno.EPIPE, errno.EIO):
            raise NukeError(f"Cannot write to standard output: {error.strerror}") from error


def say(text: str, *, aside: bool = False) -> None:
    """`aside` is for progress and errors. A reader that has gone away stops nothing, and changes no exit code."""
    _print(_RUNNER_COMMAND.sub(r"\g<0> ", text) if under_actions() else text, sys.stderr if aside else sys.stdout)


def say_to_runner(command: str) -> None:
    """The runner reads both streams, and standard output belongs to the result."""
    _print(command, sys.stderr)


def say_document(text: str) -> None:
    """A file's content, which is UTF-8 whatever the terminal's encoding."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    say(text)


def json_text(document: Any) -> str:
    """ASCII with nothing in it that `say` would change."""
    return json.dumps(document, indent=1).replace("##[", r"##\u005b")


def say_json(document: Any) -> None:
    say(json_text(document))


def refuse(command: str, message: str, *, as_json: bool, failed: bool) -> int:
    """End a command that made no run, because the request was bad or there was nothing to do."""
    if failed or as_json:
        say(f"nuke-tui: {message}", aside=True)
    if as_json:
        from nuke_tui.domain.outcome import Outcome
        from nuke_tui.domain.status import Status
        from nuke_tui.domain.summary import without_run

        say_json(without_run(command, Outcome(status=Status.STOPPED if failed else Status.DONE, reason=message)))
    elif not failed:
        say(message)
    return 2 if failed else 0
