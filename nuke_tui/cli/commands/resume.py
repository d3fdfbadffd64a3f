"""`nuke-tui resume`."""

import click

from nuke_tui.cli.completion import run_names
from nuke_tui.cli.options import Common, root_of, running_options


def _answers(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, bool]:
    pairs = [text.partition("=")[::2] for text in given]
    if any(answer.lower() not in ("yes", "no") for _, answer in pairs):
        raise click.BadParameter("write it as Q-001=yes or Q-001=no")
    return {name.upper(): answer.lower() == "yes" for name, answer in pairs}


@click.command(short_help="Go on with a run from its last finished call.")
@click.argument("name", required=False, metavar="[RUN]", shell_complete=run_names)
@click.option("--answer", "answers", multiple=True, callback=_answers, metavar="ID=yes|no", help="Answer a question.")
@click.option("--rounds", type=click.IntRange(1), metavar="N", help="A new round cap.")
@click.option("--trust", is_flag=True, help="Use the endpoint and approvals of a run that was started elsewhere.")
@running_options
def resume(common: Common, name: str | None, answers: dict[str, bool], rounds: int | None, trust: bool) -> int:
    """Go on with RUN, by default the latest that is unfinished. No finished call is paid for again.

    The run keeps its own settings, unless an option changes them.
    """
    from nuke_tui.cli.running import resume_run

    return resume_run(root_of(with_runs=True), name, common, answers=answers, rounds=rounds, trust=trust)
