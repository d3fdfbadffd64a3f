"""`nuke-tui sweep`, `worker` and `collect`."""

import re
from pathlib import Path

import click

from nuke_tui.cli.options import Common, root_of, running_options
from nuke_tui.cli.sandbox_option import no_sandbox_option


def _place() -> tuple[Path, int | None]:
    """The repository and, from inside a worker's worktree, that worker's number."""
    root = root_of()
    if root.parts[-3:-1] != (".audit", "worktrees"):
        return root, None
    named = re.fullmatch(r"agent-([0-3])", root.name)
    return root.parents[2], int(named[1]) if named else None


@click.command(short_help="Audit nine categories with four workers, and merge their fixes.")
@click.option("--fix", is_flag=True, help="Fix what can be fixed without a person, on a branch.")
@click.option(
    "--max-fixes", type=click.IntRange(0), metavar="N", help="The most findings that each worker tries to fix."
)
@click.option("--manual", is_flag=True, help="Prepare the workers and print their commands, for other terminals.")
@click.option("--publish", is_flag=True, help="Push, and open the epic, the pull request and the issues, through gh.")
@no_sandbox_option
@running_options
def sweep(common: Common, **options: object) -> int:
    """Read the last commit with four workers, then collect their results. Your files are never changed."""
    if options["max_fixes"] is not None and not options["fix"]:
        raise click.UsageError("--max-fixes goes with --fix.")

    from nuke_tui.cli.running import start
    from nuke_tui.wiring.launch import Launch
    from nuke_tui.workflows.sweep.request import SweepRequest

    request = SweepRequest.model_validate(options)
    return start(
        Launch(root=_place()[0], workflow="sweep", request=request, flags=common.flags, yes=common.yes), common
    )


@click.command(short_help="Run one worker of a sweep.")
@click.argument("number", required=False, type=click.IntRange(0, 3), metavar="[N]")
@click.option(
    "--task",
    "task_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A task file from another clone.",
)
@no_sandbox_option
@running_options
def worker(common: Common, number: int | None, task_file: Path | None, no_sandbox: bool) -> int:
    """Carry out the task of worker N, or go on with it. In a worker's worktree, or with --task, N can be left out."""
    from nuke_tui.cli.running import resume_run, start
    from nuke_tui.wiring.launch import Launch
    from nuke_tui.wiring.sweeps import worker_start

    root, here = _place()
    begin = worker_start(root, here if number is None else number, task_file, no_sandbox=no_sandbox)
    if isinstance(begin, str):
        return resume_run(root, begin, common)
    return start(Launch(root=root, workflow="worker", request=begin, flags=common.flags, yes=common.yes), common)


@click.command(short_help="Merge the results of a sweep's workers.")
@click.option("--force", is_flag=True, help="Go on without the workers that have not finished.")
@click.option("--publish", is_flag=True, help="Publish, although the sweep was not started with --publish.")
@no_sandbox_option
@running_options
def collect(common: Common, force: bool, publish: bool, no_sandbox: bool) -> int:
    """Pool the workers' findings, merge their branches, run the gates and archive the sweep. It needs no model.

    After a conflict has been resolved, it goes on from there.
    """
    from nuke_tui.cli.running import resume_run, start
    from nuke_tui.wiring.launch import Launch
    from nuke_tui.wiring.sweeps import collect_start

    root = _place()[0]
    begin = collect_start(root, common.flags, force=force, publish=publish, no_sandbox=no_sandbox)
    if isinstance(begin, str):
        return resume_run(root, begin, common)
    return start(Launch(root=root, workflow="collect", request=begin, flags=common.flags, yes=common.yes), common)
