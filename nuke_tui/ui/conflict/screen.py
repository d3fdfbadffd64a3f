"""The conflict screen: the base and both sides of each hunk, with the findings that they fix."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.events import Click
from textual.screen import ModalScreen
from watchfiles import awatch

from nuke_tui.domain.conflicts import Choice
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.sweep import SweepState
from nuke_tui.domain.questions import Answer, Question
from nuke_tui.domain.sweep.tasks import COMBINED
from nuke_tui.domain.text import one_line
from nuke_tui.engine.desk import Desk
from nuke_tui.engine.questions import person
from nuke_tui.repo.merging import BASE, OURS, THEIRS
from nuke_tui.ui.actions import bindings
from nuke_tui.ui.conflict.panes import CHOICES, Board, Side
from nuke_tui.ui.conflict.resolution import Resolution
from nuke_tui.ui.conflict.sides import Fix
from nuke_tui.ui.editor import edit
from nuke_tui.ui.widgets.key_bar import KeyBar

if TYPE_CHECKING:
    from nuke_tui.engine.run import Run

T = TypeVar("T")


class ConflictScreen(ModalScreen[None]):
    AUTO_FOCUS = ""
    DEFAULT_CSS = "ConflictScreen { background: $background; }"
    BINDINGS = bindings("conflict", "move.forward", "move.backward")

    def __init__(self, run: "Run", question: Question) -> None:
        super().__init__()
        halt = run.state.part(SweepState).halt
        assert halt, "a conflict is asked about only after its merge has halted"
        self._run, self._question, self._halt = run, question, halt
        self._board = Board(halt, run.state.findings)
        self._folder = Desk(run.root).worktree(COMBINED)
        self._resolution: Resolution | None = None
        self._fixes: list[Fix] = []
        self._stop, self._stage = 0, OURS
        self._busy = asyncio.Lock()

    def compose(self) -> ComposeResult:
        yield self._board
        yield KeyBar()

    async def on_mount(self) -> None:
        await self._attempt(self._replay)
        self.run_worker(self._close_once_answered())
        self.run_worker(self._follow_edits())

    def _replay(self) -> None:
        resolution = Resolution(self._folder, self._halt)
        sides = {OURS: self._halt.ours, THEIRS: self._halt.theirs}
        self._fixes = [Fix.read(resolution.merger, c, key, stage) for stage in sides for c, key in sides[stage].items()]
        self._resolution = resolution

    async def _close_once_answered(self) -> None:
        await self._run.log.until(lambda state: self._question.key in state.answers)
        self._close()

    def on_screen_resume(self) -> None:
        if self._question.key in self._run.state.answers:
            self._close()

    def _close(self) -> None:
        if self.app.screen is self:
            self.dismiss()

    async def _follow_edits(self) -> None:
        if resolution := self._resolution:
            folders = {(self._folder / sheet.path).parent for sheet in resolution.sheets}
            async for _ in awatch(
                self._folder, *filter(lambda f: f.is_dir(), folders), recursive=False, watch_filter=None
            ):
                async with self._busy:
                    changed = await asyncio.to_thread(resolution.refresh)
                if changed:
                    await self._draw()

    async def _attempt(self, work: Callable[[], T]) -> T | None:
        """Do it off the screen's loop and draw the outcome. A refusal is shown, and gives None."""
        result, refusal = None, ""
        async with self._busy:
            try:
                result = await asyncio.to_thread(work)
            except (NukeError, OSError) as error:
                refusal = one_line(str(error))
        await self._draw(refusal)
        return result

    async def on_resize(self) -> None:
        if self._resolution:
            await self._draw()

    async def _draw(self, refusal: str = "") -> None:
        resolution, board = self._resolution, self._board
        async with self._busy:
            if resolution and resolution.stops:
                self._stop = min(self._stop, len(resolution.stops) - 1)
                await board.show(resolution, self._fixes, self._stop, self._stage)
            board.remark(refusal, len(resolution.unsettled) if resolution else 0)

    async def action_previous_hunk(self) -> None:
        await self._step(-1)

    async def action_next_hunk(self) -> None:
        await self._step(1)

    async def _step(self, by: int) -> None:
        if self._resolution and self._resolution.stops:
            self._stop = (self._stop + by) % len(self._resolution.stops)
            await self._draw()

    async def action_previous_side(self) -> None:
        await self._point_at(OURS)

    async def action_next_side(self) -> None:
        await self._point_at(THEIRS)

    async def _point_at(self, stage: int) -> None:
        self._stage = stage
        if self._resolution:
            await self._draw()

    async def on_click(self, event: Click) -> None:
        for side in self.query(Side):
            if side.stage != BASE and side.region.contains(event.screen_x, event.screen_y):
                await self._point_at(side.stage)

    def action_forward(self) -> None:
        self._page(1)

    def action_backward(self) -> None:
        self._page(-1)

    def _page(self, by: int) -> None:
        for pane in self.query(VerticalScroll):
            pane.scroll_relative(y=by * max(1, pane.size.height - 1), animate=False)

    async def action_pick(self) -> None:
        await self._pick(CHOICES[self._stage])

    async def action_both(self) -> None:
        await self._pick("both")

    async def _pick(self, choice: Choice) -> None:
        def pick() -> None:
            if (resolution := self._resolution) and resolution.stops:
                here = resolution.stops[self._stop]
                resolution.pick(*here, choice)
                left = resolution.unsettled
                self._stop = resolution.stops.index(next((stop for stop in left if stop > here), (left or [here])[0]))

        await self._attempt(pick)

    async def action_undo(self) -> None:
        def undo() -> None:
            if resolution := self._resolution:
                undone = resolution.undo()
                self._stop = resolution.stops.index(undone)

        await self._attempt(undo)

    async def action_editor(self) -> None:
        if (resolution := self._resolution) and resolution.stops:
            file, at = resolution.stops[self._stop]
            sheet = resolution.sheets[file]
            line = (sheet.found or b"")[: sheet.hunks[at].start if sheet.hunks else 0].count(b"\n") + 1
            await edit(self.app, self._folder, sheet.path, line)
            await self._attempt(resolution.refresh)

    async def action_proceed(self) -> None:
        commit = await self._attempt(self._resolution.conclude) if self._resolution else None
        if commit:
            self._run.questions.answer(self._question.key, Answer(yes=True, by=person()))

    async def action_leave(self) -> None:
        if self._resolution:
            await self._attempt(self._resolution.leave)
        self._close()
