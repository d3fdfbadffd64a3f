"""Opening the screen. All that is imported here delays the first frame."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nuke_tui.cli.options import on_a_terminal
from nuke_tui.cli.output import say
from nuke_tui.domain.status import Exit

if TYPE_CHECKING:
    from nuke_tui.ui.app import NukeApp, Opening


def open_home(root: Path, context: click.Context) -> int:
    if on_a_terminal():
        return on_screen(root)
    say(context.get_help())
    return Exit.OK


def watch_run(
    root: Path,
    folder: Path,
    *,
    finding: str | None = None,
    label: str = "",
    meanwhile: Callable[[], Awaitable[None]] | None = None,
) -> int:
    """Open a run, past or live, at the finding with this id. `meanwhile` runs beside the screen until it closes."""

    async def opening(app: "NukeApp") -> None:
        if meanwhile:
            app.attempt(meanwhile())
        await app.show_run(folder, finding)

    return on_screen(root, opening, label=label)


def on_screen(root: Path, opening: "Opening | None" = None, **options: Any) -> int:
    # A key's effect waits for the next frame. Textual reads this on import, and draws only when something has changed.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    from nuke_tui.ui.app import NukeApp

    # The loop gives up the interpreter dozens of times for one key, and each time waits this long for a busy thread.
    sys.setswitchinterval(0.0005)
    app = NukeApp(root, opening, **options)

    async def sit() -> None:
        try:
            await app.run_async()
        finally:
            await app.close_sessions()

    asyncio.run(sit())
    if app.failure:
        raise app.failure
    if session := app.driven:
        from nuke_tui.cli.results import print_result

        code = print_result(session.state, session.folder, root, as_json=False)
        return code or (Exit.INCOMPLETE if app.return_code else Exit.OK)
    if app.unstarted is not None:
        say("No run was started, and nothing was spent.", aside=True)
        return app.unstarted
    return app.return_code or Exit.OK
