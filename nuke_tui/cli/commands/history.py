"""`nuke-tui history` and `nuke-tui show`. They need no model, key or network."""

from typing import Any

import click

from nuke_tui.cli.completion import run_names
from nuke_tui.cli.options import headless_option, json_option, on_a_terminal, repository_option, root_of
from nuke_tui.cli.output import say, say_json
from nuke_tui.domain.text import one_line
from nuke_tui.store import folders


@click.command(short_help="List past runs.")
@headless_option
@json_option
@repository_option
def history(headless: bool, as_json: bool) -> int:
    """List this repository's runs, newest first."""
    root = root_of(with_runs=True)
    if on_a_terminal() and not (headless or as_json):
        from nuke_tui.cli.screen import open_home

        return open_home(root, click.get_current_context())
    runs = folders.history(root)
    if as_json:
        say_json(runs)
    elif not runs:
        say("No runs yet. `nuke-tui audit` starts one.")
    else:
        rows = [("RUN", "WORKFLOW", "STATUS", "OPEN", "COST", "TRAIL"), *map(_row, runs)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))
    return 0


def _row(run: dict[str, Any]) -> tuple[str, ...]:
    from nuke_tui.domain.text import trail_line
    from nuke_tui.ui.summaries import cost_of, mode_of, unread

    cells = (
        run["run"],
        f"{run['workflow']} {mode_of(run)}",
        "running" if run["live"] else run["status"],
        "unread" if unread(run) else sum(run["open"].values()),
        cost_of(run),
        trail_line(run["trail"]),
    )
    return tuple(one_line(str(cell)) for cell in cells)


@click.command(short_help="Show a run, or one of its findings.")
@click.argument("words", nargs=-1, metavar="[RUN] [ID]", shell_complete=run_names)
@headless_option
@json_option
@repository_option
def show(words: tuple[str, ...], headless: bool, as_json: bool) -> int:
    """Show RUN, by default the latest, or its finding ID. RUN is a name, the start of one, or a folder."""
    import asyncio

    from nuke_tui.cli.options import run_and_findings
    from nuke_tui.cli.results import print_result
    from nuke_tui.cli.screen import watch_run
    from nuke_tui.domain.summary import document, entry
    from nuke_tui.resources.templates import render
    from nuke_tui.wiring.past import read_state

    root = root_of(with_runs=True)
    name, ids = run_and_findings(words)
    folder = folders.find_run(root, name)
    if on_a_terminal() and not (headless or as_json):
        return watch_run(root, folder, finding=next(iter(ids), None))
    state = asyncio.run(read_state(folder))
    findings = [state.finding(one) for one in ids]
    if not findings:
        print_result(state, folder, root, as_json)
    elif as_json:
        say_json(document(state, folders.shown(folder, root)) | {"findings": list(map(entry, findings))})
    else:
        say("\n".join(render("reports/finding.md", finding=finding) for finding in findings))
    return 0
