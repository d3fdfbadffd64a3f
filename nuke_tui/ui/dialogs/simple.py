"""The small dialogs: something to read, to confirm, to type or to choose."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from inspect import isawaitable

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from nuke_tui.domain.errors import NukeError
from nuke_tui.ui.actions import bindings
from nuke_tui.ui.paint import BAD, MUTED, line, text
from nuke_tui.ui.widgets.key_bar import KeyBar
from nuke_tui.ui.widgets.rows import Rows
from nuke_tui.ui.widgets.sheet import Pager, Row, Sheet


async def _done(result: object) -> None:
    if isawaitable(result):
        await result


class Dialog(ModalScreen[None]):
    BINDINGS = bindings("dialog.close")

    def __init__(self, title: str, rows: Iterable[Row] = (), id: str | None = None) -> None:
        super().__init__(id=id)
        self.heading = title
        self.sheet = Sheet(rows)

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = line(self.heading)
            yield from self.contents()
            yield KeyBar()

    def contents(self) -> ComposeResult:
        yield Pager(self.sheet)

    async def on_mount(self) -> None:
        # At once, so that a key which is already on its way finds the right widget.
        self.set_focus(self.query("Pager, Input, Rows").last())

    def action_close(self) -> None:
        if self.app.screen is self:
            self.app.pop_screen()


class Confirm(Dialog):
    BINDINGS = bindings("question.yes", "question.no", "dialog.close", close="")

    def __init__(self, title: str, body: str, then: Callable[[], object], id: str | None = None) -> None:
        super().__init__(title, [Row(text(body))], id)
        self._then = then

    async def action_yes(self) -> None:
        self.action_close()
        await _done(self._then())

    def action_no(self) -> None:
        self.action_close()


class Prompt(Dialog):
    """One line of text. `check` refuses it by raising a `NukeError`, and the prompt then stays open."""

    BINDINGS = bindings("dialog", close="cancel")

    def __init__(
        self,
        title: str,
        hint: str,
        then: Callable[[str], object],
        *,
        value: str = "",
        check: Callable[[str], object] = str,
        preview: Callable[[str], object] = str,
    ) -> None:
        super().__init__(title, [Row(text(hint, MUTED))])
        self._then, self._check, self._preview, self._first = then, check, preview, value
        self._input = Input(value)
        self._input.cursor_blink = False

    def contents(self) -> ComposeResult:
        yield self._input
        yield self.sheet

    def on_input_changed(self, event: Input.Changed) -> None:
        if self.app.screen is self:
            self._preview(event.value)

    async def action_accept(self) -> None:
        # This key has priority, so letters typed just before it may still be in the input's queue.
        typed = asyncio.Event()
        if self._input.call_later(typed.set):
            await typed.wait()
        value = self._input.value.strip()
        try:
            self._check(value)
        except NukeError as error:
            self.sheet.show([Row(text(str(error), BAD))])
        else:
            super().action_close()
            await _done(self._then(value))

    def action_close(self) -> None:
        self._preview(self._first)
        super().action_close()


class Choice(Dialog):
    BINDINGS = bindings("dialog", accept="choose", close="cancel")

    def __init__(
        self,
        title: str,
        options: Sequence[str],
        then: Callable[[str], object],
        current: str,
        preview: Callable[[str], object],
    ) -> None:
        super().__init__(title)
        self._options, self._then, self._current, self._preview = options, then, current, preview
        self._rows = Rows()

    def contents(self) -> ComposeResult:
        yield self._rows

    async def on_mount(self) -> None:
        self._rows.fill(self._options)
        self._rows.go_to(self._current)

    def on_rows_moved(self) -> None:
        if self.app.screen is self:
            self._preview(self._rows.current or self._current)

    async def on_rows_chosen(self) -> None:
        await self.run_action("accept")

    async def action_accept(self) -> None:
        super().action_close()
        await _done(self._then(self._rows.current or self._current))

    def action_close(self) -> None:
        self._preview(self._current)
        super().action_close()
