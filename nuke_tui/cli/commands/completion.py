"""`nuke-tui completion`."""

import click

from nuke_tui.cli.output import say


@click.command(short_help="Print the script that completes commands, options and runs in a shell.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the shell's completion script. Load it from the shell's start-up file:

    \b
    bash  eval "$(nuke-tui completion bash)"    in ~/.bashrc
    zsh   eval "$(nuke-tui completion zsh)"     in ~/.zshrc, after compinit
    fish  nuke-tui completion fish | source     in ~/.config/fish/config.fish
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    kind = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    say(kind(context.find_root().command, {}, "nuke-tui", "_NUKE_TUI_COMPLETE").source())
