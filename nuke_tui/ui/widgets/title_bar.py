"""The top line of a screen."""

from collections.abc import Sequence

from textual.content import Content
from textual.widget import Widget

from nuke_tui.ui.paint import fit, joined


class TitleBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "TitleBar { height: 1; padding: 0 1; background: $panel; text-wrap: nowrap; text-overflow: clip; }"

    _subject = Content()
    _facts: Sequence[Content] = ()

    def show(self, subject: Content, *facts: Content) -> None:
        """Where room is short the subject is cut first, and then the last facts go."""
        self._subject, self._facts = subject, facts
        self.refresh()

    def render(self) -> Content:
        facts, width = list(self._facts), self.size.width
        while len(facts) > 1 and joined(facts, "   ").cell_length + min(16, self._subject.cell_length) > width:
            facts.pop()
        right = joined(facts, "   ")
        room = width - right.cell_length - 2
        return fit(self._subject, room) + "  " + right if room > 0 else right
