"""`nuke-tui demo`."""

import click

from nuke_tui.cli.options import headless_option, on_a_terminal


@click.command(short_help="Watch a recording of a real audit.")
@click.option(
    "--seconds", type=click.IntRange(0, 3600), default=40, metavar="N", help="How long it takes.  [default: 40]"
)
@headless_option
def demo(seconds: int, headless: bool) -> None:
    """Replay a real audit on a faster clock. It needs no model, key or repository, and leaves nothing behind."""
    from nuke_tui.cli.replaying import replay

    replay(seconds, headless or not on_a_terminal())
