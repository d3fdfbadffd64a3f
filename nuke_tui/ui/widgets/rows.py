"""A list of any length, whose lines are drawn on demand and whose cursor holds on to a key."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from nuke_tui.ui.actions import bindings
from nuke_tui.ui.paint import HEADING, MUTED, fit, line, text
from nuke_tui.ui.widgets.sheet import strip_of


class Heading(NamedTuple):
    """A line that the cursor skips."""

    title: str


class Rows(ScrollView, can_focus=True):
    ALLOW_SELECT = False
    BINDINGS = bindings("move")
    DEFAULT_CSS = "Rows { overflow-x: hidden; overflow-y: auto; text-wrap: nowrap; text-overflow: ellipsis; }"

    class Moved(Message):
        """The cursor is on another key."""

    class Chosen(Message):
        """A row was double-clicked."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.entries: Sequence[str | Heading] = []
        self.empty = ""
        """What to say when there are no rows."""
        self.steered = False
        """Whether the cursor has ever been moved, other than by rows that came or went."""
        self._at = 0

    def draw(self, key: str, width: int) -> Content:
        return line(key)

    @property
    def current(self) -> str | None:
        entry = self.entries[self._at] if self.entries else None
        return entry if isinstance(entry, str) else None

    @property
    def keys(self) -> list[str]:
        return [entry for entry in self.entries if isinstance(entry, str)]

    def fill(self, entries: Sequence[str | Heading]) -> None:
        """The cursor stays on its key, and in a scrolled list on its line of the screen."""
        if entries != self.entries:
            key, before = self.current, self._at
            self.entries = entries
            self.virtual_size = Size(0, len(entries))
            self._at = entries.index(key) if key in entries else self._nearest(before, 1)
            if self.scroll_y:
                self._scroll(self.scroll_offset.y + self._at - before)
            self._reveal()
            if self.current != key:
                self.post_message(self.Moved())
        self.refresh()

    def go_to(self, key: str) -> None:
        if key in self.entries:
            self._move(self.entries.index(key), 1)

    def _nearest(self, index: int, step: int) -> int:
        index = max(0, min(index, len(self.entries) - 1))
        down, up = range(index, len(self.entries)), range(index, -1, -1)
        ways = (down, up) if step > 0 else (up, down)
        return next((at for way in ways for at in way if self.entries and isinstance(self.entries[at], str)), 0)

    def _move(self, index: int, step: int) -> None:
        self.steered = True
        before, self._at = self._at, self._nearest(index, step)
        self._reveal()
        self.refresh()
        if self._at != before:
            self.post_message(self.Moved())

    def _reveal(self) -> None:
        if height := self.scrollable_content_region.height:
            self._scroll(max(min(self.scroll_offset.y, self._at - 1), self._at - height + 1))

    def _scroll(self, y: int) -> None:
        self.scroll_to(y=max(0, y), animate=False, immediate=True, force=True)

    def on_resize(self) -> None:
        self._reveal()

    def render_line(self, y: int) -> Strip:
        index, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if index >= len(self.entries):
            said = [] if self.entries else text(self.empty, MUTED).wrap(max(4, width - 2))
            content = Content(" ") + said[y] if y < len(said) else Content()
        elif isinstance(entry := self.entries[index], Heading):
            content = Content(" ") + line(entry.title, HEADING)
        elif index != self._at:
            content = Content(" ") + self.draw(entry, width - 1)
        else:
            content = fit(text("▌", "$primary" if self.has_focus else MUTED) + self.draw(entry, width - 1), width)
            content = content.stylize_before("bold on $cursor-line") if self.has_focus else content
        return strip_of(self, content, width)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (index := offset.y + self.scroll_offset.y) < len(self.entries):
            self._move(index, 1)
            if event.chain == 2:
                self.post_message(self.Chosen())

    def action_down(self) -> None:
        self._move(self._at + 1, 1)

    def action_up(self) -> None:
        self._move(self._at - 1, -1)

    def action_forward(self) -> None:
        self._move(self._at + self.size.height, 1)

    def action_backward(self) -> None:
        self._move(self._at - self.size.height, -1)

    def action_first(self) -> None:
        self._move(0, 1)

    def action_last(self) -> None:
        self._move(len(self.entries), -1)
