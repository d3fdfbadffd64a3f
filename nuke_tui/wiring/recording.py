"""A finished run as one file, and playing it into a run folder on a faster clock."""

import asyncio
import gzip
import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events import KINDS, Event
from nuke_tui.domain.events.agents import CallFinished
from nuke_tui.domain.events.run import Noted
from nuke_tui.domain.record import Record
from nuke_tui.domain.state import State
from nuke_tui.engine.publishing import publish
from nuke_tui.resources import REFERENCES
from nuke_tui.store import folders
from nuke_tui.store.archive import Archive, Message, Turn
from nuke_tui.store.log import EventLog
from nuke_tui.workflows import reports

DEMO = REFERENCES / "demo" / "audit.json.gz"
_OPENING = 2
"""`RunStarted` and `Planned`, which a run has before anyone can watch it."""


class Recording(Record):
    about: str
    """What was audited, by which model, and when."""
    events: list[tuple[float, str, dict[str, Any]]]
    """Each with its time in seconds and its kind."""
    files: dict[str, str]
    messages: list[Message]
    turns: dict[str, list[tuple[list[int], str]]]
    """By conversation: the positions of the messages sent, and the reply."""

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(gzip.decompress(path.read_bytes()))
        except (OSError, EOFError, ValueError) as error:
            raise NukeError(f"The recording {path} is missing or damaged. Install nuke-tui again.") from error

    @property
    def label(self) -> str:
        return f"This is a recording, on a faster clock; no model is called and nothing is spent. {self.about}"

    def timed(self, seconds: float) -> Iterator[tuple[float, Event]]:
        """Each event with its time in a replay of that length. Long waits shrink the most, so none is dull."""
        gaps = [0.0, *(math.sqrt(max(0.0, later[0] - earlier[0])) for earlier, later in pairwise(self.events))]
        scale, due = seconds / (sum(gaps) or 1), 0.0
        for gap, (_, kind, data) in zip(gaps, self.events, strict=True):
            due += gap * scale
            yield due, KINDS[kind].model_validate(data)


@dataclass
class Replay:
    recording: Recording
    root: Path
    folder: Path
    seconds: float
    release: Callable[[], None]
    """Lets go of the run, after which a watcher sees that it is over."""

    async def begin(self) -> None:
        async with await EventLog.open(self.folder, owner=True) as log:
            await Archive(log).put_files(self.recording.files)
            for _, event in islice(self.recording.timed(self.seconds), _OPENING):
                log.append(event)
            log.append(Noted(text=self.recording.label))
            await publish(log, reports(log.state.workflow).files)

    async def play(self, listener_for: Callable[[State], Callable[[Event], None]] | None = None) -> None:
        async with await EventLog.open(self.folder, owner=True) as log:
            log.listeners += [listener_for(log.state)] if listener_for else []
            archive, messages = Archive(log), self.recording.messages
            turns = {conversation: list(enumerate(stored)) for conversation, stored in self.recording.turns.items()}
            began = time.monotonic()
            for due, event in islice(self.recording.timed(self.seconds), _OPENING, None):
                await asyncio.sleep(began + due - time.monotonic())
                if isinstance(event, CallFinished) and turns.get(name := log.state.agents[event.agent].conversation):
                    number, (sent, reply) = turns[name].pop(0)
                    archive.put_turn(name, number, Turn([messages[at] for at in sent], reply))
                log.append(event)
            await publish(log, reports(log.state.workflow).files)
        self.release()


@contextmanager
def staged(recording: Recording, seconds: float) -> Iterator[Replay]:
    """A live run at its beginning, beside its source files, in a temporary folder that goes when this ends."""
    with TemporaryDirectory(prefix="nuke-demo-") as scratch, ExitStack() as held:
        root = Path(scratch).resolve()
        for path, text in recording.files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text.encode())
        folder = folders.make_home(root) / "recording"
        folder.mkdir()
        held.callback(folders.own(folder).release)
        replay = Replay(recording, root, folder, seconds, held.close)
        asyncio.run(replay.begin())
        yield replay
