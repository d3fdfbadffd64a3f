"""The events of a run, and the fold that turns them into its state.

An event's class name and fields are a stored format: add fields with defaults, and migrate anything else.
"""

from collections.abc import Iterable
from importlib import import_module
from pkgutil import iter_modules

from nuke_tui.domain.events import ledger, run
from nuke_tui.domain.events.base import KINDS, Event
from nuke_tui.domain.state import State

__all__ = ["KINDS", "Event", "fold"]

# A module's events can be read back only once it has been imported.
for _module in iter_modules(__path__, f"{__name__}."):
    import_module(_module.name)


def fold(events: Iterable[tuple[float, Event]], state: State | None = None) -> State:
    """The state after `events`, each given with its time."""
    state = state or State()
    for at, event in events:
        if state.started and state.outcome is None and not isinstance(event, run.RunResumed | ledger.Decided):
            state.elapsed += max(0.0, at - state.updated)
        state.updated = at
        event.apply(state)
    return state
