"""Text that wraps under a hanging label, and the scrolling frame for it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget

from nuke_tui.ui.actions import bindings
from nuke_tui.ui.base import app_of
from nuke_tui.ui.paint import HEADING, MUTED, cell, line, text


class Row(NamedTuple):
    body: Content = Content()
    lead: Content = Content()
    overflow: Literal["wrap", "fold", "cut"] = "wrap"
    """A long line breaks between words, breaks at the edge, or ends in an ellipsis."""


def heading(title: str) -> list[Row]:
    return [Row(), Row(line(title, HEADING))]


def labelled(pairs: Iterable[tuple[str, str]]) -> list[Row]:
    pairs = list(pairs)
    width = min(20, max((len(label) for label, _ in pairs), default=0))
    return [Row(text(value), cell(label, width, MUTED) + " ") for label, value in pairs]


def _wrapped(row: Row, width: int) -> list[Content]:
    room = max(4, width - row.lead.cell_length)
    lines: list[Content] = []
    for part in row.body.split("\n", allow_blank=True):
        if part.cell_length <= room or row.overflow == "cut":
            lines.append(part.truncate(room, ellipsis=True))
        else:
            lines += part.fold(room) if row.overflow == "fold" else part.wrap(room)
    rule = row.lead[-2:] if row.lead.plain.endswith("│ ") else Content()
    hanging = Content(" " * (row.lead.cell_length - rule.cell_length)) + rule
    return [(hanging if at else row.lead) + part for at, part in enumerate(lines)]


class Sheet(Widget):
    """Only the lines in view are drawn."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Sheet { height: auto; text-wrap: nowrap; text-overflow: clip; }"

    def __init__(self, rows: Iterable[Row] = (), id: str | None = None) -> None:
        super().__init__(id=id)
        self._rows = list(rows)
        self._by_width: dict[int, list[Content]] = {}

    def show(self, rows: Iterable[Row]) -> None:
        rows = list(rows)
        if len(rows) != len(self._rows) or not all(map(_same, rows, self._rows)):
            self._rows, self._by_width = rows, {}
            # `refresh` keeps the cached height when a layout is already due, as it is for a pane that was hidden.
            self._layout_updates += 1
            self.refresh(layout=True)

    def _lines(self, width: int) -> list[Content]:
        if width not in self._by_width:
            recent = dict(list(self._by_width.items())[-1:])
            self._by_width = recent | {width: [one for row in self._rows for one in _wrapped(row, width)]}
        return self._by_width[width]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render_line(self, y: int) -> Strip:
        lines = self._lines(self.size.width)
        return strip_of(self, lines[y] if y < len(lines) else Content(), self.size.width)


def _same(one: Row, other: Row) -> bool:
    return one.body.is_same(other.body) and one.lead.is_same(other.lead)


def strip_of(widget: Widget, content: Content, width: int) -> Strip:
    """Most lines are the same from one frame to the next, and styling them is most of a frame's work."""
    style = widget.visual_style
    key = (content.plain, tuple(content.spans), width, style, widget.app.theme)
    drawn = app_of(widget).drawn_lines
    if (strip := drawn.get(key)) is None:
        strips = Visual.to_strips(widget, content, width, 1, style, apply_selection=False, pad=True)
        strip = drawn[key] = strips[0] if strips else Strip.blank(width, widget.rich_style)
    return strip


class Pager(VerticalScroll):
    BINDINGS = bindings("move")

    def action_down(self) -> None:
        self.scroll_down(animate=False)

    def action_up(self) -> None:
        self.scroll_up(animate=False)

    def action_forward(self) -> None:
        self.scroll_page_down(animate=False)

    def action_backward(self) -> None:
        self.scroll_page_up(animate=False)

    def action_first(self) -> None:
        self.scroll_home(animate=False)

    def action_last(self) -> None:
        self.scroll_end(animate=False)
