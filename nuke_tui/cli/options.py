"""The options that several commands share."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from nuke_tui.repo.root import find_root

Command = Callable[..., Any]
SEVERITY = click.Choice(["critical", "high", "medium", "low", "info"], case_sensitive=False)
_EFFORTS = click.Choice(["none", "minimal", "low", "medium", "high", "xhigh", "max"], case_sensitive=False)


def _remember(context: click.Context, _: click.Parameter, folder: Path | None) -> None:
    if folder:
        context.meta["folder"] = folder.expanduser()


repository_option = click.option(
    "-C",
    metavar="DIR",
    type=click.Path(path_type=Path),
    callback=_remember,
    expose_value=False,
    help="Work in DIR instead of the current folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON document.")
headless_option = click.option("--headless", is_flag=True, help="Print instead of opening the screen.")


def working_folder() -> Path:
    folder: Path = click.get_current_context().meta.get("folder", Path())
    return folder


def root_of(*, with_runs: bool = False) -> Path:
    """The repository. Outside git, a command that only opens runs also looks upwards for them."""
    return find_root(working_folder(), or_marked_by=".nuke" if with_runs else None)


def on_a_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


@dataclass(frozen=True)
class Common:
    """What every command that runs agents takes."""

    flags: dict[str, Any]
    yes: bool
    headless: bool
    as_json: bool


def running_options(command: Command) -> Command:
    """Adds the options, and passes them to the command as `common`."""

    @click.option("--model", metavar="NAME", help="A LiteLLM model for every tier, or a [models.NAME] table.")
    @click.option("--api-base", metavar="URL", help="The model's endpoint.")
    @click.option("--budget", metavar="LIMIT", help="Tokens (500k, 3M) or money (5usd).")
    @click.option("--effort", type=_EFFORTS, help="Reasoning effort.  [default: medium]")
    @click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="The most calls at once.  [default: 16]")
    @click.option("--yes", is_flag=True, help="Approve plans and sandboxed commands. Never a WONTFIX.")
    @headless_option
    @json_option
    @repository_option
    @wraps(command)
    def with_common(yes: bool, headless: bool, as_json: bool, **options: Any) -> Any:
        flags = {name: options.pop(name) for name in ("model", "api_base", "budget", "effort", "jobs")}
        return command(common=Common(flags, yes, headless or as_json or not on_a_terminal(), as_json), **options)

    return with_common


def run_and_findings(words: tuple[str, ...]) -> tuple[str | None, list[str]]:
    """Tell `[RUN] [ID...]` apart, either of which may be left out."""
    ids = [word.upper() for word in words if re.fullmatch(r"[FRUCfruc]-\d+", word)]
    runs = [word for word in words if word.upper() not in ids]
    if len(runs) > 1:
        raise click.UsageError(f"'{runs[1]}' is not a finding's id, such as F-001, and only one run can be named.")
    return next(iter(runs), None), ids
