"""Keeping up with a large ledger without going through all of it."""

from collections.abc import Callable
from typing import Generic, TypeVar

from nuke_tui.domain.findings import Finding
from nuke_tui.domain.state import State

T = TypeVar("T")


class Measure(Generic[T]):
    """A value for each finding of one run, by key and in the order of filing. Only revised ones are measured again."""

    def __init__(self, of: Callable[[Finding], T]) -> None:
        self._of = of
        self._seen = 0
        self._values: dict[str, T] = {}

    def __call__(self, state: State) -> dict[str, T]:
        for key in dict.fromkeys(state.revisions[self._seen :]):
            self._values[key] = self._of(state.findings[key])
        self._seen = len(state.revisions)
        return self._values
