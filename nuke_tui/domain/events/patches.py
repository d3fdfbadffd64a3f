"""Where the fixes to uncommitted work are."""

from dataclasses import dataclass

from nuke_tui.domain.events.base import Event
from nuke_tui.domain.state import Part, State


@dataclass
class Patch(Part):
    command: str = ""
    """What prints it, when it is in no file because it might hold a secret."""


class PatchWithheld(Event):
    command: str

    def apply(self, state: State) -> None:
        state.part(Patch).command = self.command
