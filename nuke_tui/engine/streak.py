"""Noticing that every agent fails, so that a run stops after a few calls."""

import time

from nuke_tui.agents.loop import AgentError, CutOffError, TooBigError
from nuke_tui.engine.dispatch import HaltedError
from nuke_tui.engine.purse import OverBudgetError

_ENOUGH = 4


class Streak:
    """The failures since the last report."""

    def __init__(self) -> None:
        self._since = 0.0
        self._weights: list[float] = []
        self._subjects: set[int] = set()
        self._largest_cut_off = 0

    def end(self) -> None:
        self._since, self._weights, self._subjects, self._largest_cut_off = time.monotonic(), [], set(), 0

    def add(self, error: AgentError, subject: str, began: float) -> str | None:
        """Why the run should stop, once it should. `subject` is what the agent was given to read."""
        cut_off = isinstance(error, CutOffError)
        if began < self._since or (isinstance(error, HaltedError | OverBudgetError | TooBigError) and not cut_off):
            return None
        # Splitting usually cures a cut-off reply, so one counts in full only when less work did not help.
        untried = cut_off and len(subject) > 0.75 * self._largest_cut_off
        self._largest_cut_off = max(self._largest_cut_off, len(subject) * cut_off)
        self._weights.append(0.25 if untried else 1)
        self._subjects.add(hash(subject))
        # One pack that no seat can read says nothing of the others.
        if sum(self._weights) >= _ENOUGH and len(self._subjects) > 1:
            return f"{len(self._weights)} agents in a row failed: {error}"
        return None
