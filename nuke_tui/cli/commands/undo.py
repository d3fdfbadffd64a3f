"""`nuke-tui undo`."""

import click

from nuke_tui.cli.completion import run_names
from nuke_tui.cli.options import repository_option, root_of
from nuke_tui.cli.output import say


@click.command(short_help="Take back what a quell applied.")
@click.argument("name", required=False, metavar="[RUN]", shell_complete=run_names)
@repository_option
def undo(name: str | None) -> None:
    """Take back what RUN applied to your files, by default the latest quell that applied anything.

    It refuses, and changes nothing, if one of those files has been edited since.
    """
    import asyncio

    from nuke_tui.domain.text import some
    from nuke_tui.wiring.undoing import undo_run

    folder, delivery = asyncio.run(undo_run(root_of(with_runs=True), name))
    say(f"Took back {folder.name}: {some(delivery.files, 10)}.\nTo apply it again: {delivery.command}")
