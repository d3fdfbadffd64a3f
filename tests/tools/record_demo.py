"""Turn a finished audit into the recording that `nuke-tui demo` replays.

    python -m tests.tools.record_demo REPO/.nuke/RUN --about "PROJECT (its licence), audited by MODEL in MONTH."

The recording holds the audited source, so its licence must allow that. Use a real model's run.
"""

import argparse
import asyncio
import gzip
import json
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

from nuke_tui.store.archive import Archive
from nuke_tui.store.log import EventLog
from nuke_tui.wiring.recording import DEMO, Recording

# A replay runs straight through and asks nothing, and these hold a person's name.
_LEFT_OUT = {"RunResumed", "RunEnded", "QuestionAsked", "QuestionAnswered", "Decided", "LimitsChanged", "CallDelayed"}


async def record(folder: Path, about: str, replacements: dict[str, str]) -> Recording:
    async with await EventLog.open(folder) as log:
        state, archive = log.state, Archive(log)
        if not state.outcome or state.status not in ("converged", "not-converged"):
            sys.exit(f"{folder} is not a finished audit.")
        rows = await log.query("SELECT at, kind, data FROM events ORDER BY seq")
        ending = [row for row in rows if row[1] == "RunEnded"][-1]
        kept = [row for row in rows if row[1] not in _LEFT_OUT] + [ending]
        events = [(round(at - state.started, 2), kind, json.loads(data)) for at, kind, data in kept]
        events[0][2].update(name="recording", options={})
        positions, turns = {}, {}
        for (conversation,) in await log.query("SELECT DISTINCT conversation FROM calls"):
            turns[conversation] = [
                ([positions.setdefault(json.dumps(message), len(positions)) for message in turn.sent], turn.reply)
                for turn in await archive.transcript(conversation)
            ]
        messages = list(map(json.loads, positions))
        recording = Recording(about=about, events=events, files=await archive.files(), messages=messages, turns=turns)
    text = recording.model_dump_json()
    for old, new in (_local_names(folder, state) | replacements).items():
        text = re.sub(rf"{re.escape(old)}(?![\w-])", lambda _, new=new: new, text)
    return Recording.model_validate_json(text)


def _local_names(folder, state):
    names = {str(folder.parent.parent): ".", str(Path.home()): "~", state.name: "recording"}
    names.pop("/", None)
    if address := state.options.get("api_base"):
        names |= {address: "the endpoint", urlsplit(address).netloc: "the endpoint"}
    return names


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--about", required=True, help="shown with the replay")
    parser.add_argument("--replace", action="append", default=[], metavar="OLD=NEW", help="another text to take out")
    parser.add_argument("-o", "--output", type=Path, default=DEMO)
    options = parser.parse_args(arguments)
    replacements = dict(pair.split("=", 1) for pair in options.replace)
    recording = asyncio.run(record(options.folder.resolve(), options.about, replacements))
    options.output.parent.mkdir(parents=True, exist_ok=True)
    size = options.output.write_bytes(gzip.compress(recording.model_dump_json().encode(), mtime=0))
    print(f"{options.output}: {len(recording.events)} events, {len(recording.files)} files, {size:,} bytes")


if __name__ == "__main__":
    main()
