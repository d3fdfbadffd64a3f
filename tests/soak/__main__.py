"""`python -m tests.soak`: every workflow, under faults and kills. docs/faults.md has the method."""

import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from math import inf
from pathlib import Path
from tempfile import mkdtemp

import click

from tests.soak.trials import Trial


@click.command()
@click.option("--runs", default=200, type=click.IntRange(1), show_default=True)
@click.option("--seed", default=0, show_default=True, help="The first run's. Each later run takes the next.")
@click.option("--jobs", default=2, type=click.IntRange(1), show_default=True, help="Runs at a time.")
@click.option("--minutes", default=inf, help="Begin no run after this time.")
def soak(runs, seed, jobs, minutes):
    """Run the workflows in turn. The folder of a run that breaks a promise is kept."""
    began, tally = time.monotonic(), Counter()

    def in_time(number):
        return _one(number) + Counter(runs=1) if time.monotonic() - began < minutes * 60 else Counter()

    with ThreadPoolExecutor(jobs) as pool:
        for counts in pool.map(in_time, range(seed, seed + runs)):
            tally += counts
    for name, times in sorted(tally.items()):
        click.echo(f"{times:6}  {name}")
    click.echo(f"{tally['clean']} of {tally['runs']} runs kept every promise, in {time.monotonic() - began:.0f} s.")
    sys.exit(tally["clean"] < tally["runs"])


def _one(seed):
    place = Path(mkdtemp(prefix=f"soak-{seed}-")).resolve()
    trial = Trial(seed, place)
    try:
        trial.run()
    except Exception as broken:
        (place / "diary.txt").write_text("\n".join(trial.person.diary))
        click.echo(f"{seed} {trial.workflow}: {broken!r} ({place})")
    else:
        shutil.rmtree(place)
        trial.person.tally["clean"] += 1
        click.echo(f"{seed} {trial.workflow}: clean")
    return trial.person.tally + Counter({f"endpoint: {name}": times for name, times in trial.weather.met.items()})


if __name__ == "__main__":
    soak()
