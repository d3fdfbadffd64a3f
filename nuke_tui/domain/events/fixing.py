"""Fixes, and where they are."""

from nuke_tui.domain.events.base import Event
from nuke_tui.domain.receipts import FixReceipt
from nuke_tui.domain.state import State


class ReceiptIssued(Event):
    keys: list[str]
    receipt: FixReceipt | None

    def apply(self, state: State) -> None:
        for key in self.keys:
            state.revise(key, receipt=self.receipt)


class FixesOnBranch(Event):
    branch: str | None

    def apply(self, state: State) -> None:
        state.branch = self.branch
