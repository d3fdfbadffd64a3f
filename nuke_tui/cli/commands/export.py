"""`nuke-tui export`. It needs no model, key or network."""

from pathlib import Path

import click

from nuke_tui.cli.completion import run_names
from nuke_tui.cli.options import repository_option, root_of

_SUFFIXES = {"sarif": (".sarif", ".sarif.json"), "json": (".json",), "markdown": (".md",), "html": (".html", ".htm")}


@click.command(short_help="Write a run as SARIF, JSON, Markdown or HTML.")
@click.argument("name", required=False, metavar="[RUN]", shell_complete=run_names)
@click.option(
    "--format",
    "form",
    type=click.Choice(list(_SUFFIXES), case_sensitive=False),
    help="By default, what the name of FILE says.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to FILE instead of standard output.",
)
@repository_option
def export(name: str | None, form: str | None, output: Path | None) -> None:
    """Write RUN, by default the latest, for another tool or person.

    \b
    sarif     SARIF 2.1.0, for code scanning and editors
    json      the document that --json prints
    markdown  a comment for a pull request
    html      one self-contained report
    """
    file = output.name.lower() if output else ""
    form = form or next((form for form, suffixes in _SUFFIXES.items() if file.endswith(suffixes)), None)
    if form is None:
        raise click.UsageError(f"Choose a format: --format {'|'.join(_SUFFIXES)}.")

    import asyncio

    from nuke_tui.cli.output import json_text, say_document
    from nuke_tui.domain.errors import NukeError
    from nuke_tui.store import folders
    from nuke_tui.wiring.exporting import exported

    root = root_of(with_runs=True)
    folder = folders.find_run(root, name)
    result = asyncio.run(exported(folder, folders.shown(folder, root), form))
    text = result if isinstance(result, str) else json_text(result) + "\n"
    if output is None or output == Path("-"):
        say_document(text)
        return
    try:
        output.write_bytes(text.encode())
    except OSError as error:
        raise NukeError(f"Cannot write {output}: {error.strerror}") from error
