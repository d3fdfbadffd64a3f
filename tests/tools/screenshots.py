"""Make the manual's pictures from the real app: python -m tests.tools.screenshots RUN_FOLDER [OUTPUT_FOLDER]"""

import argparse
import asyncio
import os
import re
import shutil
import tempfile
from pathlib import Path

from nuke_tui.store import folders
from tests.support.user import watching

# Name, size, theme, the keys to press, and what shows that the picture is ready.
SHOTS = [
    ("run", (150, 42), "dark", [], "Why it matters"),
    ("run-light", (150, 42), "light", [], "Why it matters"),
    ("run-small", (80, 24), "dark", [], "3 Ledger"),
    ("detail", (100, 36), "dark", ["enter"], "Why it matters"),
    ("transcript", (100, 30), "dark", ["2", "enter"], "f full text"),
]


async def shoot(run: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        # The pictures must not depend on the settings of whoever makes them, nor change the run.
        os.environ["XDG_CONFIG_HOME"] = scratch
        os.environ.pop("NO_COLOR", None)
        copy = shutil.copytree(run, Path(scratch) / run.name)
        for name, size, theme, keys, ready in SHOTS:
            async with watching(Path(scratch), copy, size) as user:
                user.app.theme = theme
                await user.sees("3 Ledger")
                await user.press(*keys)
                await user.sees(ready)
                await user.settled()
                picture = user.app.export_screenshot(title="nuke-tui", simplify=True)
            # Without this, some renderers drop the spaces that align the columns.
            picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
            (output / f"{name}.svg").write_text(re.sub(r"terminal-\d+-", f"{name}-", picture), encoding="utf-8")
            print(output / f"{name}.svg")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run with at least one agent and one finding")
    parser.add_argument("output", type=Path, nargs="?", default=Path(__file__).parents[2] / "docs" / "images")
    arguments = parser.parse_args()
    if not (arguments.run / folders.DATABASE).is_file():
        parser.error(f"{arguments.run} holds no {folders.DATABASE}")
    asyncio.run(shoot(arguments.run, arguments.output))
