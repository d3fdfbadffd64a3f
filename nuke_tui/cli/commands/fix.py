"""`nuke-tui fix`."""

import click

from nuke_tui.cli.completion import run_names
from nuke_tui.cli.options import SEVERITY, Common, root_of, run_and_findings, running_options
from nuke_tui.cli.sandbox_option import no_sandbox_option


@click.command(short_help="Fix a run's findings, on a branch.")
@click.argument("words", nargs=-1, metavar="[RUN] [ID]...", shell_complete=run_names)
@click.option("--floor", type=SEVERITY, default="medium", show_default=True, help="The least severity to fix.")
@click.option("--max-fixes", type=click.IntRange(1), metavar="N", help="Take only the N that matter most.")
@no_sandbox_option
@running_options
def fix(common: Common, words: tuple[str, ...], **options: object) -> int:
    """Carry out the fix spec of RUN, by default the latest audit, or fix the named findings.

    Each fix must pass the gates and a fresh reader, and comes with a receipt. The result is a branch: your files,
    index, branch and stash are not touched.
    """
    name, ids = run_and_findings(words)

    from nuke_tui.cli.running import start
    from nuke_tui.wiring.launch import Launch
    from nuke_tui.workflows.fix.planning import source_folder
    from nuke_tui.workflows.fix.request import FixRequest

    root = root_of()
    request = FixRequest.model_validate(options | {"run": str(source_folder(root, name)), "ids": ids})
    return start(Launch(root=root, workflow="fix", request=request, flags=common.flags, yes=common.yes), common)
