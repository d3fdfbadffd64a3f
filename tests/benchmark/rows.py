"""What a measurement gives, and the registry of measurements."""

import subprocess
import time
from typing import NamedTuple

MEASUREMENTS = {}


class Row(NamedTuple):
    what: str
    value: float
    unit: str
    limit: float | None = None
    detail: str = ""

    @property
    def holds(self):
        return self.limit is None or self.value <= self.limit

    def __str__(self):
        def shown(number):
            return f"{number:,.0f}{self.unit}" if number >= 100 else f"{number:.3g}{self.unit}"

        target = "" if self.limit is None else f"{shown(self.limit)}{'' if self.holds else ', **missed**'}"
        return f"| {self.what} | {shown(self.value)} | {target} | {self.detail} |"


def measurement(function):
    """Registers a generator of rows, which is given a scratch folder."""
    MEASUREMENTS[function.__name__] = function
    return function


def seconds(work, repeat=1):
    """The best of `repeat`, since noise only ever adds."""
    times = []
    for _ in range(repeat):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def command(repo, *words, codes=(0,)):
    """Run the real command in a process of its own, and give its standard output."""
    process = repo.spawn(*words, stderr=subprocess.DEVNULL)
    output, _ = process.communicate()
    assert process.returncode in codes, f"{words} exited {process.returncode}: {output[:600]}"
    return output
