"""The evidence that comes with a fix."""

from nuke_tui.domain.record import Record


class FixReceipt(Record):
    diff: str = ""

    @property
    def rows(self) -> list[tuple[str, str]]:
        """The evidence besides the diff, as labelled text for screens and reports."""
        return []
