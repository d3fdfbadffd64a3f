"""A run, as its workflow sees it."""

from contextlib import AsyncExitStack
from pathlib import Path

from nuke_tui.domain.events import Event
from nuke_tui.domain.events.run import Noted, PhaseBegan
from nuke_tui.domain.state import State
from nuke_tui.engine.crew import Crew
from nuke_tui.engine.dispatch import Dispatcher
from nuke_tui.engine.preflight import Prepared
from nuke_tui.engine.questions import Questions
from nuke_tui.engine.steps import Steps
from nuke_tui.repo.secrets import Masker
from nuke_tui.settings.schema import Settings
from nuke_tui.store.archive import Archive
from nuke_tui.store.log import EventLog


class Run:
    """On `resume` the workflow starts again from its top. Agents and steps that have finished give their results."""

    def __init__(
        self, root: Path, log: EventLog, settings: Settings, results: dict[str, str], questions: Questions
    ) -> None:
        self.root = root
        self.log = log
        self.settings = settings
        self.questions = questions
        self.archive = Archive(log)
        self.steps = Steps(self.archive, results)
        self.masker = Masker(settings.secrets())
        calls = Dispatcher(log, self.archive, settings, self.masker, watched=questions.attended)
        self.crew = Crew(log, self.archive, self.steps, settings, calls)
        self.prepared: Prepared | None = None
        """The preflight of a new run, until its input is frozen."""
        self.cleanup = AsyncExitStack()
        """Unwound when the run ends, however it ends."""

    @property
    def state(self) -> State:
        return self.log.state

    @property
    def folder(self) -> Path:
        return self.log.folder

    def emit(self, event: Event) -> None:
        self.log.append(event)

    def note(self, text: str) -> None:
        if text not in self.state.notes:
            self.emit(Noted(text=text))

    def enter(self, phase: str) -> None:
        if phase != self.state.phase:
            self.emit(PhaseBegan(phase=phase))
