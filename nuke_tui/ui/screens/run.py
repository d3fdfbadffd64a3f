"""The run screen: four panes on an audit, a fix, a sweep or a quell, live or past."""

import asyncio
import time

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget

from nuke_tui.domain.events import Event
from nuke_tui.domain.questions import Question
from nuke_tui.ui import run_header, supervision
from nuke_tui.ui.actions import bindings
from nuke_tui.ui.base import app_of
from nuke_tui.ui.dialogs.question import QuestionDialog, WontfixDialog
from nuke_tui.ui.panes.findings import Findings
from nuke_tui.ui.panes.plan import PlanPane
from nuke_tui.ui.panes.rounds import RoundsPane
from nuke_tui.ui.panes.wave import WavePane
from nuke_tui.ui.screens.base import WIDE, Page
from nuke_tui.ui.session import Session
from nuke_tui.ui.staleness import Staleness
from nuke_tui.ui.widgets.key_bar import KeyBar
from nuke_tui.ui.widgets.sheet import Sheet
from nuke_tui.ui.widgets.title_bar import TitleBar

_FRAME_SECONDS = 0.2
STILL_SECONDS = 1.5
"""A question opens by itself only when no key has been pressed for this long."""


class RunScreen(Page):
    BINDINGS = bindings("run")

    def __init__(self, session: Session, finding: str | None = None) -> None:
        super().__init__()
        self.session = session
        self._first_finding = finding
        self._title_bar, self._notice = TitleBar(), Sheet(id="notice")
        self._plan, self._wave = PlanPane(session), WavePane(session)
        # A widget cannot change parents, so each layout has its own Rounds.
        self._rounds_above, self._rounds_below = RoundsPane(session), RoundsPane(session)
        self.findings = Findings(session)
        self._zoomed = False
        self._changed = True
        self._standing: object = None
        self._offered: set[str] = set()

    @property
    def _wide(self) -> bool:
        return self.app.size.width >= WIDE

    @property
    def _rounds(self) -> RoundsPane:
        return self._rounds_above if self._wide else self._rounds_below

    @property
    def footer_labels(self) -> dict[str, str]:
        """What a key means just now, where that is not what it usually does."""
        ledger, labels = self.findings.ledger, {"run.pause": "go on"} if self.session.paused else {}
        if self.focused is self.findings.detail:
            labels["ledger.open"] = "close"
        elif self._zoomed:
            labels["run.zoom"] = "unzoom"
        elif ledger.marked or ledger.sieve.query:
            labels["app.back"] = "unmark" if ledger.marked else "unfilter"
        return labels

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._notice
        yield Horizontal(self._plan, self._wave, self._rounds_above, id="upper")
        yield Horizontal(self._rounds_below, self.findings, id="lower")
        yield KeyBar()

    def on_mount(self) -> None:
        self.session.listeners.append(self._on_news)
        self.sync()
        self.set_focus(self.findings.ledger)
        if self._first_finding:
            self.findings.ledger.go_to(self._first_finding)
            self.findings.action_open()
        self.watch(self, "focused", self._arrange_panes)
        self.set_interval(_FRAME_SECONDS, self._tick)
        self.run_worker(self._mark_stale())

    def on_unmount(self) -> None:
        self.session.listeners.remove(self._on_news)
        if self.app.is_running:
            app_of(self).attempt(app_of(self).release(self.session))

    def _on_news(self, _: Event) -> None:
        self._changed = True

    def _tick(self) -> None:
        if not self.is_current:
            return
        session = self.session
        standing = (session.live, session.resumable, session.paused)
        if self._changed or standing != self._standing:
            self._changed, self._standing = False, standing
            self.sync()
        elif session.live:
            self._draw_header()
            self._wave.refresh()
        fresh = next((one for one in session.state.waiting if one.key not in self._offered), None)
        still = time.monotonic() - app_of(self).last_key > STILL_SECONDS
        # A conflict's screen has many keys of its own, so it opens by itself only before the first key is pressed.
        welcome = fresh and (fresh.kind != "conflict" or (session.run and not app_of(self).last_key))
        if fresh and welcome and still and session.live and self.app.screen is self:
            self.call_later(self._open, fresh, True)

    def sync(self) -> None:
        self._draw_header()
        for pane in (self._plan, self._wave, self._rounds, self.findings):
            pane.sync()
        self.refresh_bindings()

    def _draw_header(self) -> None:
        app = app_of(self)
        self._title_bar.show(*run_header.header(self.session, app.label))
        self._notice.show(run_header.notice(self.session, app.key_for("run.answer"), 2 * app.size.width - 24))

    async def _mark_stale(self) -> None:
        staleness = Staleness(self.session.root)
        while staleness.applies(self.session):
            stale = await asyncio.to_thread(staleness.check, list(self.session.state.findings.values()))
            if stale != self.findings.ledger.stale:
                self.findings.ledger.stale, self._changed = stale, True
            await asyncio.sleep(1)

    def on_resize(self) -> None:
        if isinstance(self.focused, RoundsPane):
            self.action_rounds()
        self._changed = True
        self._arrange_panes()

    def _arrange_panes(self) -> None:
        """All the panes, or one alone: when zoomed, when the terminal is tiny, or for a detail with no room beside."""
        ledger, detail, (width, height) = self.findings.ledger, self.findings.detail, self.app.size
        focused, wide = self.focused or ledger, self._wide
        alone = self._zoomed or width < 60 or height < 16 or (focused is detail and not wide)
        panes: list[Widget] = [self._plan, self._wave, self._rounds, ledger, detail]
        shown = panes if wide else panes[:-1]
        if alone:
            shown = [ledger, detail] if wide and focused is ledger else [focused]
        for widget in (*self.query(".pane"), *self.query(Horizontal)):
            widget.display = any(widget in pane.ancestors_with_self for pane in shown)
        self.set_class(alone, "-zoomed")
        self.refresh_bindings()
        self.findings.sync()

    def _go_to(self, pane: Widget) -> None:
        for widget in pane.ancestors_with_self[:-2]:
            widget.display = True
        self.set_focus(pane)

    def action_plan(self) -> None:
        self._go_to(self._plan)

    def action_wave(self) -> None:
        self._go_to(self._wave)

    def action_ledger(self) -> None:
        self._go_to(self.findings.ledger)

    def action_rounds(self) -> None:
        self._go_to(self._rounds)

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self._arrange_panes()

    def action_back(self) -> None:
        ledger = self.findings.ledger
        if self.focused is self.findings.detail:
            self.action_ledger()
        elif self._zoomed:
            self.action_zoom()
        elif ledger.marked:
            ledger.marked.clear()
            ledger.refresh()
            self.sync()
        elif ledger.sieve.query:
            self.findings.sift(query="")
        else:
            super().action_back()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        session, state = self.session, self.session.state
        steerable = bool(state.plan.models) and (session.live or session.resumable) and not app_of(self).label
        allowed = {
            "answer": bool(state.waiting) and session.live,
            "resume": session.resumable and not app_of(self).label,
            "pause": session.live and session.run is not None and steerable,
            "budget": steerable,
            "round_cap": steerable and state.workflow in ("audit", "quell"),
            "dry_target": steerable and session.live and state.dry_target > 0,
        }
        return allowed.get(action, True)

    async def action_answer(self) -> None:
        waiting = self.session.state.waiting
        await self._open(next((one for one in waiting if one.key not in self._offered), waiting[0]), False)

    async def _open(self, question: Question, unbidden: bool) -> None:
        if self.app.screen is not self:
            return
        self._offered.add(question.key)
        if question.kind != "conflict":
            dialog = WontfixDialog if question.kind == "wontfix" else QuestionDialog
            await self.app.push_screen(dialog(self.session, question, unbidden=unbidden, after=self._open_next))
        elif run := self.session.run:
            from nuke_tui.ui.conflict import ConflictScreen

            await self.app.push_screen(ConflictScreen(run, question))
        else:
            app_of(self).tell("A conflict is resolved in the terminal that runs it.")

    def _open_next(self) -> None:
        """The next question follows at once, and like any that was not asked for it ignores a repeated key."""
        for question in self.session.state.waiting:
            if question.key not in self._offered and question.kind != "conflict":
                self.call_later(self._open, question, True)
                return

    async def action_resume(self) -> None:
        await supervision.go_on(app_of(self), self.session.folder, self.session.state)

    def action_pause(self) -> None:
        if run := self.session.run:
            run.crew.calls.slots.pause(not self.session.paused)
            self.sync()

    async def action_budget(self) -> None:
        await self.app.push_screen(supervision.budget_prompt(app_of(self), self.session))

    async def action_round_cap(self) -> None:
        await self.app.push_screen(supervision.count_prompt(app_of(self), self.session, "round_cap"))

    async def action_dry_target(self) -> None:
        await self.app.push_screen(supervision.count_prompt(app_of(self), self.session, "dry_target"))
