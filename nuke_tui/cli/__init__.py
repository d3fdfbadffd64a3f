"""The command line. Each command parses its arguments and only then imports what it needs."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules
from typing import NoReturn

import click

from nuke_tui.cli import commands
from nuke_tui.cli.options import repository_option, root_of
from nuke_tui.cli.output import refuse
from nuke_tui.domain.errors import NothingToDoError, NukeError


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nuke-tui")
@repository_option
@click.pass_context
def nuke_tui(context: click.Context) -> int | None:
    """Supervise a multi-agent audit of a code base: every line read, every finding checked.

    With no command, it opens the home screen, which spends nothing until a key starts a run.
    """
    if context.invoked_subcommand:
        return None
    from nuke_tui.cli.screen import open_home

    return open_home(root_of(), context)


for module in iter_modules(commands.__path__, f"{commands.__name__}."):
    for member in vars(import_module(module.name)).values():
        if isinstance(member, click.Command):
            nuke_tui.add_command(member)


def run(arguments: Sequence[str]) -> int:
    """Carry out a command line, and give its exit code."""
    try:
        return int(nuke_tui.main(list(arguments), prog_name="nuke-tui", standalone_mode=False) or 0)
    except (click.Abort, KeyboardInterrupt):
        return 130
    except (click.ClickException, NukeError) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        name = next((word for word in arguments if word in nuke_tui.commands), "")
        return refuse(name, message, as_json="--json" in arguments, failed=not isinstance(error, NothingToDoError))


def main() -> NoReturn:
    # By default, imports and large ledgers spend a third of their time looking for cycles that they do not have.
    gc.set_threshold(5000, 2, 80)
    sys.exit(run(sys.argv[1:]))
