"""Measures recall on published packages with known bugs:

    python -m tests.evaluation FOLDER --model NAME [--api-base URL] [-- AUDIT ARGUMENTS]

FOLDER keeps the packages and their runs, so the same command goes on where it stopped, and pays for no call twice.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from nuke_tui.agents.catalog import resolve_model
from nuke_tui.domain.text import amount, money
from nuke_tui.settings.files import load_settings
from tests.evaluation.labelling import label, outcome
from tests.evaluation.packages import fetch


def audit(folder, connection, arguments, score_only):
    words = ["show"] if score_only else ["resume", *connection]
    if not any(folder.glob(".nuke/*/run.db")):
        words = ["audit", *arguments, "--yes", *connection]
    with (folder.parent / f"{folder.name}.log").open("a") as log:
        command = [sys.executable, "-P", "-m", "nuke_tui", "-C", str(folder), *words, "--json"]
        document = json.loads(subprocess.run(command, stdout=subprocess.PIPE, stderr=log, check=False).stdout)
    if document["run"] is None:
        raise SystemExit(f"{folder.name}: {document['reason']}")
    return document


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("arguments", nargs=-1)
@click.option("--model", required=True)
@click.option("--api-base")
@click.option(
    "--key", type=click.Path(exists=True, path_type=Path), default=Path(__file__).with_name("known-bugs.json")
)
@click.option("--only", multiple=True, metavar="PACKAGE", help="Leave out the key's other packages.")
@click.option("--score-only", is_flag=True, help="Score the runs as they stand, without going on with them.")
def evaluate(folder, arguments, model, api_base, key, only, score_only):
    known = json.loads(key.read_bytes())
    packages = [package for package in known["packages"] if not only or package["name"] in only]
    connection = ["--model", model, *(["--api-base", api_base] if api_base else [])]
    labeller = resolve_model(load_settings({"api_base": api_base}), model)

    def one(package):
        place = folder.resolve() / package["folder"]
        if not (place / ".git").exists():
            fetch(package, place)
        document = audit(place, connection, arguments, score_only)
        bugs = [bug for bug in known["bugs"] if bug["folder"] == package["folder"]]
        return document, label(labeller, package["name"], bugs, document["findings"])

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(one, packages))
    print("\n".join(report(packages, results)))


def report(packages, results):
    found = total = 0
    for package, (document, matches) in zip(packages, results, strict=True):
        usage, counts = document["usage"], ", ".join(f"{n} {name}" for name, n in document["verdicts"].items())
        tokens = f"{amount(usage['input_tokens'])} tokens in, {amount(usage['output_tokens'])} out"
        yield f"{package['name']} {package['version']}: {document['status']}, trail {document['trail']}; {counts}"
        yield f"  {usage['calls']} calls, {tokens}, {money(usage['cost_usd'])}"
        for name, match in matches.items():
            result = outcome(match, document["findings"])
            found, total = found + (result == "found"), total + 1
            yield f"  {result:<8} {name}  {' '.join(match.findings)}  {match.why}"
    yield f"Recall (model-labelled): {found} of {total}, {found / max(1, total):.0%}"


if __name__ == "__main__":
    evaluate()
