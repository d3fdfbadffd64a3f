"""`nuke-tui dismiss`."""

import click

from nuke_tui.cli.completion import run_names
from nuke_tui.cli.options import repository_option, root_of, run_and_findings
from nuke_tui.cli.output import say


@click.command(short_help="Record a person's decision on findings.")
@click.argument("words", nargs=-1, required=True, metavar="[RUN] ID...", shell_complete=run_names)
@click.option("--as", "kind", type=click.Choice(["wontfix", "false-positive"]), help="The decision.")
@click.option("--why", metavar="TEXT", help="The reason, for whoever reads the ledger next.")
@click.option("--reopen", is_flag=True, help="Take the decision back.")
@click.option("--share", is_flag=True, help="Also write it to nuke-dismissed.toml, for the team to commit.")
@repository_option
def dismiss(words: tuple[str, ...], kind: str | None, why: str | None, reopen: bool, share: bool) -> None:
    """Dismiss findings of RUN, by default the latest. Later audits keep to it until the cited code changes."""
    name, ids = run_and_findings(words)
    if not ids:
        raise click.UsageError("Name the finding by its id, such as F-001.")
    if reopen == bool(kind):
        raise click.UsageError("Give either --as wontfix|false-positive with --why, or --reopen.")
    if kind and not (why or "").strip():
        raise click.UsageError("Say why, with --why TEXT: the reason is recorded with the decision.")

    import asyncio

    from nuke_tui.domain.findings import Disposition
    from nuke_tui.store import folders
    from nuke_tui.wiring.decisions import by_person, dismiss_in

    root = root_of(with_runs=True)
    dispositions = {"wontfix": Disposition.WONTFIX, "false-positive": Disposition.FALSE_POSITIVE}
    decision = by_person(dispositions.get(kind or "", Disposition.OPEN), (why or "").strip())
    shared = asyncio.run(dismiss_in(folders.find_run(root, name), ids, decision, root if share else None))
    say(f"{', '.join(ids)}: {decision.disposition}, by {decision.by}." + (f" Commit {shared}." if shared else ""))
