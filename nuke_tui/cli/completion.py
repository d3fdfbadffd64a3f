"""What the shell offers for an argument."""

import re

import click

from nuke_tui.domain.errors import NukeError


def run_names(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from nuke_tui.cli.options import root_of
    from nuke_tui.store.folders import run_folders

    try:
        with context.scope(cleanup=False):
            names = [folder.name for folder in run_folders(root_of(with_runs=True))]
    except (NukeError, OSError):
        return []
    # A repository can bring folders of any name, and bash puts a completion on the command line unquoted.
    return sorted((name for name in names if name.startswith(typed) and re.fullmatch(r"\w[\w.-]*", name)), reverse=True)
