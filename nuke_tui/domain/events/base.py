"""What every event is."""

from abc import abstractmethod
from typing import Any

from nuke_tui.domain.record import Record
from nuke_tui.domain.state import State

KINDS: dict[str, type["Event"]] = {}


class Event(Record):
    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if KINDS.setdefault(cls.__name__, cls) is not cls:
            raise TypeError(f"Two events are named {cls.__name__}")

    @abstractmethod
    def apply(self, state: State) -> None:
        """Change `state`, using nothing but it and this event. `state.updated` is the event's time."""
