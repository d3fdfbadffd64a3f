"""The app. It holds the open runs and switches screens; the screens do the rest, and are imported when first shown."""

import asyncio
import os
import signal
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App
from textual.binding import Binding
from textual.cache import LRUCache
from textual.screen import Screen
from textual.strip import Strip

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.status import Exit
from nuke_tui.domain.text import plain
from nuke_tui.ui.actions import keys_of
from nuke_tui.ui.dialogs.simple import Confirm
from nuke_tui.ui.palette import ActionCommands
from nuke_tui.ui.screens.base import WIDE
from nuke_tui.ui.terminal import Terminal, title_sequence
from nuke_tui.ui.themes import Looks, stock_looks
from nuke_tui.ui.threads import abandonable

if TYPE_CHECKING:
    from nuke_tui.domain.events import Event
    from nuke_tui.ui.session import Session
    from nuke_tui.wiring.launch import Launch, Resumption

Opening = Callable[["NukeApp"], Awaitable[object]]
EXPECTED = (NukeError, OSError)


class NukeApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "nuke-tui"
    COMMANDS = {ActionCommands}
    ENABLE_COMMAND_PALETTE = False
    """Its key comes from the registry of actions instead."""
    BINDINGS = [Binding("ctrl+c", "quit", show=False, priority=True)]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-middling"), (WIDE, "-wide")]

    VERTICAL_BREAKPOINTS = [(0, "-short"), (10, "-tall")]

    def __init__(
        self, root: Path, opening: Opening | None = None, *, label: str = "", flags: dict[str, Any] | None = None
    ) -> None:
        """With no `opening`, it opens at home."""
        # Without native colours, Textual answers NO_COLOR by turning every default colour into black.
        super().__init__(driver_class=Terminal, ansi_color=True if "NO_COLOR" in os.environ else None)
        self.root = root
        self.label = label
        self.flags = flags or {}
        """The command line's settings, which also serve the runs that are started from the screen."""
        self.sessions: dict[Path, Session] = {}
        self.driven: Session | None = None
        """The last run that was driven here. Its result is the process's."""
        self.failure: Exception | None = None
        self.unstarted: Exit | None = None
        """The exit code for as long as a run that the command line asked for has not begun."""
        self.last_key = 0.0
        self.drawn_lines: LRUCache[object, Strip] = LRUCache(1000)
        self._opening = opening
        self.animation_level = "none"
        self._stock = None if opening else stock_looks()
        self._wear(self._stock or _checked_looks())

    def _wear(self, looks: Looks) -> None:
        self._looks, self.keymap = looks, looks.keymap
        for theme in looks.themes.values():
            self.register_theme(theme)
        self.theme = "terminal" if self.no_color else looks.chosen
        for other in self.available_themes.keys() - looks.themes.keys():
            self.unregister_theme(other)

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()
        # Textual starts tasks eagerly where Python can. The engine must behave as it does headless.
        loop.set_task_factory(None)
        if not self.is_headless:
            for number in (signal.SIGTERM, signal.SIGHUP):
                loop.add_signal_handler(number, self.exit)
            # Ctrl-C is a key here. As a signal it is meant for an editor that has the terminal.
            loop.add_signal_handler(
                signal.SIGINT, lambda: None if getattr(self._driver, "lent", False) else self.exit()
            )
        self._announce_looks()
        self.attempt((self._opening or NukeApp.show_home)(self))

    def _announce_looks(self) -> None:
        self.set_keymap(self.keymap)
        for complaint in self._looks.complaints:
            self.tell(complaint, bad=True)

    async def check_looks(self) -> None:
        """Once a first frame has been drawn in the stock looks. Bad settings end the app, as they would have before."""
        if not (stock := self._stock):
            return
        self._stock = None
        try:
            looks = await abandonable(_checked_looks)
        except NukeError as error:
            self.failure = error
            self.exit()
        else:
            if looks != stock:
                self._wear(looks)
                self.refresh_css(animate=False)
                self._announce_looks()

    async def on_event(self, event: events.Event) -> None:
        await super().on_event(event)
        if isinstance(event, events.Key):
            self.last_key = time.monotonic()

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        try:
            return await super().run_action(*arguments, **options)
        except EXPECTED as error:
            self.tell(str(error), bad=True)
            return True

    def key_for(self, action: str) -> str:
        return keys_of(action, self.keymap)[0]

    def tell(self, words: str, *, bad: bool = False) -> None:
        self.notify(plain(words), severity="error" if bad else "information", timeout=10 if bad else 4, markup=False)

    def attempt(self, work: Awaitable[object]) -> None:
        """Do it in the background. An error that a person can mend is shown, or ends an app with nothing to show."""

        async def guarded() -> None:
            try:
                await work
            except EXPECTED as error:
                if len(self.screen_stack) > 1:
                    self.tell(str(error), bad=True)
                else:
                    self.failure = error
                    self.exit()

        self.run_worker(guarded())

    async def show_home(self) -> None:
        from nuke_tui.ui.screens.home import HomeScreen

        await self._show(lambda screen: isinstance(screen, HomeScreen), HomeScreen)

    async def show_plan(self, launch: "Launch", *, ask: bool = True, then: str | None = None) -> None:
        from nuke_tui.ui.screens.plan import PlanScreen

        self.unstarted = self.unstarted if ask else Exit.INTERRUPTED
        await self.push_screen(PlanScreen(launch, ask=ask, then=then))

    async def show_run(self, folder: Path, finding: str | None = None) -> None:
        from nuke_tui.ui.screens.run import RunScreen
        from nuke_tui.ui.session import Session

        session = self.sessions.get(folder) or self._keep(await Session.watch(self.root, folder))
        key = finding and session.state.finding(finding).key
        await self._show(partial(_shows, folder), lambda: RunScreen(session, key))

    async def drive(self, session: "Session", *, instead_of: Screen[Any] | None = None) -> None:
        from nuke_tui.ui.screens.run import RunScreen

        self.driven = self._keep(session)
        await (self.switch_screen if self._uncover(instead_of) else self.push_screen)(RunScreen(session))

    async def resume(self, resumption: "Resumption") -> None:
        from nuke_tui.ui.session import Session

        run = await resumption.open(attended=True)
        watched = self.sessions.get(run.folder)
        await self.drive(Session(self.root, run.log, run), instead_of=self._find(partial(_shows, run.folder)))
        if watched:
            await watched.close()

    async def release(self, session: "Session") -> None:
        """Close a run that no screen shows any more, unless it is being driven."""
        if not session.run and self.sessions.get(session.folder) is session:
            await self.sessions.pop(session.folder).close()

    def _keep(self, session: "Session") -> "Session":
        self.sessions[session.folder] = session
        session.listeners.append(partial(self._announce, session))
        self.attempt(session.attend())
        self.set_window_title(f"{session.state.workflow} {'running' if session.live else session.state.status.label}")
        return session

    def shows(self, folder: Path) -> bool:
        return self._find(partial(_shows, folder)) is not None

    def _find(self, fits: Callable[[Screen[Any]], bool]) -> Screen[Any] | None:
        return next(filter(fits, reversed(self.screen_stack)), None)

    async def _show(self, fits: Callable[[Screen[Any]], bool], make: Callable[[], Screen[Any]]) -> None:
        if not self._uncover(self._find(fits)):
            await self.push_screen(make())

    def _uncover(self, screen: Screen[Any] | None) -> bool:
        """Close whatever lies over `screen`, if it is open at all."""
        while screen in self.screen_stack and self.screen is not screen:
            self.pop_screen()
        return self.screen is screen

    def _announce(self, session: "Session", event: "Event") -> None:
        from nuke_tui.domain.events.run import QuestionAnswered, QuestionAsked, RunEnded

        if isinstance(event, QuestionAsked | QuestionAnswered | RunEnded):
            # Later, because `--yes` answers a question in the same breath.
            self.call_later(self._call_out, session, ring=not isinstance(event, QuestionAnswered))

    def _call_out(self, session: "Session", ring: bool) -> None:
        state = session.state
        news = state.status.label if state.outcome else "needs you" if state.waiting else "running"
        self.set_window_title(f"{state.workflow} {news}")
        if ring and news != "running":
            self.bell()
            if not any(_shows(session.folder, screen) for screen in self.screen_stack[-2:]):
                self.tell(f"{state.name}: {news}")

    def set_window_title(self, news: str) -> None:
        self.title = f"{news} · {self.root.name} · nuke-tui"
        if self._driver and not self.is_headless:
            self._driver.write(title_sequence(self.title))

    def choose_theme(self, name: str) -> None:
        from nuke_tui.settings.files import save_settings

        self.theme = name
        save_settings(theme=name)

    async def action_quit(self) -> None:
        live = any(session.run and session.live for session in self.sessions.values())
        if not live or self.screen.id == "quitting":
            self.exit()
        else:
            body = "Finished calls are kept, and `nuke-tui resume` goes on from them."
            await self.push_screen(Confirm("Stop the run and quit?", body, self.exit, id="quitting"))

    async def on_unmount(self) -> None:
        await self.close_sessions()

    async def close_sessions(self) -> None:
        with suppress(*EXPECTED):
            await asyncio.gather(*(session.close() for session in self.sessions.values()))


def _checked_looks() -> Looks:
    from nuke_tui.ui.looks import load_looks

    return load_looks()


def _shows(folder: Path, screen: Screen[Any]) -> bool:
    from nuke_tui.ui.screens.run import RunScreen

    return isinstance(screen, RunScreen) and screen.session.folder == folder
