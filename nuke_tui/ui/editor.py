"""Opening the user's editor at a line."""

import asyncio
import os
import shlex
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from textual.app import App

from nuke_tui.domain.errors import NukeError


def editor_command(file: Path, line: int) -> list[str]:
    setting = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"
    try:
        program, *options = shlex.split(setting)
    except ValueError as error:
        raise NukeError(f"$EDITOR cannot be read: {error}") from None
    if not (found := shutil.which(program)):
        raise NukeError(f"The editor '{program}' was not found. Set $EDITOR.")
    name = Path(program).name
    if name in ("code", "code-insiders", "codium", "cursor"):
        return [found, *options, "--goto", f"{file}:{line}"]
    if name in ("hx", "helix", "subl", "zed"):
        return [found, *options, f"{file}:{line}"]
    return [found, *options, f"+{line}", str(file)]


async def edit(app: App[Any], root: Path, path: str, line: int) -> None:
    """Lend the terminal to the editor. Runs go on meanwhile."""
    file = (root / path).resolve()
    if not (file.is_relative_to(root.resolve()) and file.is_file()):
        raise NukeError(f"{path} is not a file in {root}.")
    command, failure = editor_command(file, max(1, line)), None
    with nullcontext() if app.is_headless else app.suspend():
        # An error must not leave this block, or the screen would never come back.
        try:
            await asyncio.to_thread(subprocess.run, command, check=False)
        except OSError as error:
            failure = error
    app.refresh(layout=True)
    if failure:
        raise NukeError(f"Cannot start {command[0]}: {failure.strerror}")
