"""Make the manual's pictures from the real app, as it replays the demo: python -m tests.tools.screenshots [FOLDER]"""

import asyncio
import os
import re
import sys
from dataclasses import replace
from pathlib import Path

from nuke_tui.wiring.recording import DEMO, Recording, staged
from tests.support.user import watching

# Name, size, theme, and what shows that the picture is ready.
SHOTS = [
    ("run", (140, 36), "dark", "F-008"),
    ("run-small", (80, 24), "light", "3 Ledger"),
]


def in_round_two(recording):
    """The recording, up to the moment when the second round's first auditor has reported."""
    kinds = [(kind, data.get("round")) for _, kind, data in recording.events]
    stop = kinds.index(("AgentEnded", None), kinds.index(("WavePlanned", 2)))
    return recording.model_copy(update={"events": recording.events[: stop + 2]})


async def shoot(stage, output):
    await replace(stage, release=lambda: None).play()
    for name, size, theme, ready in SHOTS:
        async with watching(stage.root, stage.folder, size, label="RECORDING") as user:
            user.app.theme = theme
            await user.sees(ready)
            await user.settled()
            picture = user.app.export_screenshot(title="nuke-tui", simplify=True)
        # Without this, some renderers drop the spaces that align the columns.
        picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
        (output / f"{name}.svg").write_text(re.sub(r"terminal-\d+-", f"{name}-", picture), encoding="utf-8")
        print(output / f"{name}.svg")


if __name__ == "__main__":
    output = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "docs" / "images"
    output.mkdir(parents=True, exist_ok=True)
    with staged(in_round_two(Recording.load(DEMO)), seconds=15) as stage:
        # The pictures must not depend on the settings of whoever makes them.
        os.environ["XDG_CONFIG_HOME"] = str(stage.folder)
        os.environ.pop("NO_COLOR", None)
        asyncio.run(shoot(stage, output))
