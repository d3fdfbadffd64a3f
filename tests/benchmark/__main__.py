"""Measures cost and speed against their targets, and prints a Markdown table:

    python -m tests.benchmark [MEASUREMENT...]

It exits 1 when a target is missed. Run it on an idle machine.
"""

import os
import sys
from compileall import compile_dir
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from platform import python_version, system
from tempfile import TemporaryDirectory

import nuke_tui
from tests.benchmark.rows import MEASUREMENTS


def main(names):
    for module in iter_modules([str(Path(__file__).parent)], "tests.benchmark."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    if unknown := set(names) - MEASUREMENTS.keys():
        sys.exit(f"There is no measurement {', '.join(unknown)}. There are: {', '.join(MEASUREMENTS)}.\n\n{__doc__}")
    # As installing does, and as was done for the libraries that serve as baselines.
    compile_dir(nuke_tui.__path__[0], quiet=1)
    print("| What | Measured | Target | Detail |\n|---|--:|--:|---|")
    missed = False
    for name in names or MEASUREMENTS:
        with TemporaryDirectory() as scratch:
            os.environ |= {f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CONFIG", "STATE")}
            for row in MEASUREMENTS[name](Path(scratch, "repo")):
                print(row, flush=True)
                missed |= not row.holds
    print(f"\n{os.cpu_count()} cores, load {os.getloadavg()[1]:.1f}; Python {python_version()} on {system()}")
    return int(missed)


if __name__ == "__main__":
    for variable in [name for name in os.environ if name.startswith(("NUKE_", "GITHUB_"))]:
        del os.environ[variable]
    os.environ |= {"ANTHROPIC_API_KEY": "benchmark", "OPENAI_API_KEY": "benchmark"}
    sys.exit(main(sys.argv[1:]))
