"""`nuke-tui audit`."""

from typing import Any

import click

from nuke_tui.cli.options import SEVERITY, Common, root_of, running_options, working_folder
from nuke_tui.cli.sandbox_option import no_sandbox_option

_MODES = ("micro", "light", "full", "unlimited")


def _words_or_paths(context: click.Context, argument: click.Parameter, typed: str) -> list[Any]:
    words = [word for word in (*_MODES, "plan", "changed", "staged", "branch") if word.startswith(typed)]
    return words or click.Path().shell_complete(context, argument, typed)


@click.command(short_help="Audit the repository, or a part of it.")
@click.argument("words", nargs=-1, metavar="[MODE] [SCOPE]...", shell_complete=_words_or_paths)
@click.option("--ask", is_flag=True, help="Show the plan and wait for approval.")
@click.option("--base", metavar="REF", help="What `branch` is compared with.")
@click.option("--rounds", type=click.IntRange(1), metavar="N", help="The round cap, instead of the mode's.")
@click.option("--fresh", is_flag=True, help="Reuse nothing from earlier runs.")
@click.option("--no-model", is_flag=True, help="Run the analyzers alone.")
@click.option("--prove", is_flag=True, help="Run a script, in the sandbox, for each serious behavioural finding.")
@no_sandbox_option
@click.option("--fail-on", type=SEVERITY, help="Exit 1 on an open finding of this severity or worse.")
@click.option("--new-only", is_flag=True, help="With --fail-on, count only findings that are new.")
@running_options
def audit(common: Common, words: tuple[str, ...], base: str | None, **options: object) -> int:
    """Read the scope, check each finding, and write a ledger and a fix spec. No source file is changed.

    \b
    MODE   micro, light (the default), full or unlimited; `plan` shows the plan and stops
    SCOPE  nothing (everything), changed, staged, branch, or paths and globs
    """
    modes = list(dict.fromkeys(word for word in words if word in _MODES))
    if len(modes) > 1:
        raise click.UsageError(f"Choose one mode of {' and '.join(modes)}. Write a folder as ./{modes[1]}.")
    if options["prove"] and options["no_model"]:
        raise click.UsageError("--prove needs a model to write its scripts, so it cannot go with --no-model.")
    if options["new_only"] and not options["fail_on"]:
        raise click.UsageError("--new-only narrows --fail-on, so it needs one, such as --fail-on high.")

    from nuke_tui.cli.running import show_plan, start
    from nuke_tui.repo.scope import select
    from nuke_tui.wiring.launch import Launch
    from nuke_tui.workflows.audit.request import AuditRequest

    root = root_of()
    selection = select([word for word in words if word not in (*_MODES, "plan")], root, working_folder(), base)
    request = AuditRequest.model_validate(options | {"mode": modes[0] if modes else "light", "selection": selection})
    launch = Launch(root=root, workflow="audit", request=request, flags=common.flags, yes=common.yes)
    return show_plan(launch, common) if "plan" in words else start(launch, common)
