"""Home: this repository's plan and its runs. It spends nothing until a key starts a run.

All that is imported here delays the first frame, so what needs pydantic is imported where it is used.
"""

import asyncio
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.text import counted, some
from nuke_tui.store import folders
from nuke_tui.ui import follow_up, supervision
from nuke_tui.ui.actions import bindings
from nuke_tui.ui.base import app_of
from nuke_tui.ui.dialogs.simple import Confirm, Prompt
from nuke_tui.ui.paint import BAD, MUTED, WARN, joined, line, text
from nuke_tui.ui.panes.runs import RunList, alike
from nuke_tui.ui.screens.base import Page
from nuke_tui.ui.threads import abandonable
from nuke_tui.ui.widgets.key_bar import KeyBar
from nuke_tui.ui.widgets.sheet import Pager, Row, Sheet
from nuke_tui.ui.widgets.title_bar import TitleBar

if TYPE_CHECKING:
    from nuke_tui.ui.app import NukeApp


class HomeScreen(Page):
    BINDINGS = bindings("home")

    def __init__(self) -> None:
        super().__init__()
        self._title_bar, self._here = TitleBar(), Sheet([Row(text("Looking at the repository…", MUTED))])
        self._list = RunList()

    @property
    def _root(self) -> Path:
        return app_of(self).root

    def compose(self) -> ComposeResult:
        yield self._title_bar
        with Pager(self._here, id="here", classes="pane") as here:
            here.border_title = "A light audit of this repository"
        yield self._list
        yield KeyBar()

    def on_mount(self) -> None:
        self.set_focus(self._list)
        self._list.empty = (
            f"No runs yet. Press {app_of(self).key_for('home.audit')} to see an audit's plan, and start it."
        )
        self._show_title("")
        self.call_after_refresh(self._look_around)
        self.set_interval(2, self._refresh_runs)

    def on_screen_resume(self) -> None:
        self._refresh_runs()

    def _refresh_runs(self) -> None:
        if self.is_active:
            app_of(self).attempt(self._list_runs())

    async def _list_runs(self) -> None:
        try:
            runs = await asyncio.to_thread(folders.history, self._root)
        except (NukeError, OSError) as error:
            runs, self._list.empty = [], str(error)
        if self.is_attached:
            self._list.show(runs)
            self.refresh_bindings()

    def _show_title(self, model: str) -> None:
        self._title_bar.show(joined([text("nuke-tui", "bold"), line(self._root.name)], " · "), line(model, MUTED))

    def _look_around(self) -> None:
        app_of(self).attempt(app_of(self).check_looks())
        self.run_worker(self._plan, exclusive=True)  # type: ignore[arg-type]

    async def _plan(self) -> None:
        app = app_of(self)
        try:
            model, named = await abandonable(lambda: _model_in_use(app))
            self._show_title(model)
            rows = await abandonable(lambda: _outlook(app))
        except (NukeError, OSError) as error:
            self._here.show([Row(text(str(error), BAD))])
            return
        hint = [] if named else [Row(text(f"Press {app.key_for('home.model')} to choose a model.", WARN))]
        self._here.show(rows + hint)

    def on_rows_moved(self) -> None:
        self._list.show_trend()
        self.refresh_bindings()

    def on_rows_chosen(self) -> None:
        self.action_open()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        run = self._list.run
        if action == "resume":
            return bool(run and run["resumable"] and not run["live"])
        if action in ("compare", "mark"):
            return len(self._list.runs) > 1
        return run is not None or action not in ("open", "delete")

    def _folder(self, name: str) -> Path:
        return self._root / folders.HOME / name

    async def _start(self, what: str) -> None:
        app = app_of(self)
        await app.show_plan(await asyncio.to_thread(follow_up.launch_of, app, what))

    async def action_audit(self) -> None:
        await self._start("audit")

    async def action_check(self) -> None:
        await self._start("check")

    async def action_sweep(self) -> None:
        await self._start("sweep")

    async def action_quell(self) -> None:
        await self._start("quell")

    def action_open(self) -> None:
        if name := self._list.current:
            app_of(self).attempt(app_of(self).show_run(self._folder(name)))

    def action_resume(self) -> None:
        from nuke_tui.wiring.past import read_state

        async def resume(folder: Path) -> None:
            await supervision.go_on(app_of(self), folder, await read_state(folder))

        if name := self._list.current:
            app_of(self).attempt(resume(self._folder(name)))

    def action_mark(self) -> None:
        self._list.marked ^= {self._list.current or ""}
        self._list.action_down()

    async def action_compare(self) -> None:
        from nuke_tui.ui.screens.comparison import ComparisonScreen
        from nuke_tui.wiring.past import read_state

        names, runs, current = self._list.keys, self._list.runs, self._list.current or ""
        chosen = self._list.marked if len(self._list.marked) > 1 else self._list.marked | {current}
        pair = [name for name in names if name in chosen]
        if len(pair) == 1:
            pair += [name for name in names[names.index(current) + 1 :] if alike(runs[name], runs[current])][:1]
        if len(pair) != 2:
            raise NukeError(f"Mark the two runs to compare, with {app_of(self).key_for('home.mark')}.")
        new, old = [(self._folder(name), await read_state(self._folder(name))) for name in pair]
        await self.app.push_screen(ComparisonScreen(old, new))

    async def action_delete(self) -> None:
        names = sorted(self._list.marked) or [self._list.current or ""]
        body = f"{some(names)}\n\nTheir findings, reports and transcripts go for good. Branches stay."
        title = f"Delete {counted(len(names), 'run')}?"
        await self.app.push_screen(Confirm(title, body, lambda: app_of(self).attempt(self._delete(names))))

    async def _delete(self, names: list[str]) -> None:
        for folder in map(self._folder, names):
            if app_of(self).shows(folder):
                raise NukeError(f"{folder.name} is open on the screen below this one.")
            await asyncio.to_thread(_remove, folder)
            if session := app_of(self).sessions.get(folder):
                await app_of(self).release(session)
        await self._list_runs()

    async def action_folder(self) -> None:
        app = app_of(self)

        def find(words: str) -> Path:
            return folders.find_run(self._root, str(Path(words).expanduser()))

        hint = "The folder that holds run.db, such as one downloaded from CI."
        await app.push_screen(
            Prompt("Open a run", hint, lambda words: app.attempt(app.show_run(find(words))), check=find)
        )

    async def action_model(self) -> None:
        from nuke_tui.ui.dialogs.models import ModelPicker

        app = app_of(self)

        def use(model: str | None) -> None:
            app.flags = app.flags | {"model": model}
            self._look_around()

        await app.push_screen(ModelPicker(app.flags, use, optional=True))


def _model_in_use(app: "NukeApp") -> tuple[str, bool]:
    """What the title says of it, and whether there is one."""
    from nuke_tui.domain.modes import Tier
    from nuke_tui.settings.files import load_settings

    settings = load_settings(app.flags)
    model = settings.model_name(Tier.SESSION)
    return model or ("analyzers only" if settings.analyzers_only else "no model is set"), bool(model)


def _outlook(app: "NukeApp") -> list[Row]:
    from nuke_tui.ui.plans import plan_sheet

    plan = follow_up.launch_of(app, "audit").prepare().plan
    return plan_sheet(plan, ("Scope", "Stack", "Gates", "Models", "Estimate"))


def _remove(folder: Path) -> None:
    """Taking the run first refuses one that is live."""
    lock = folders.own(folder)
    try:
        if worktree := next(folder.rglob(".git"), None):
            raise NukeError(
                f"{folder.name} still holds the worktree {worktree.parent}, whose work may be nowhere else."
            )
        shutil.rmtree(folder)
    finally:
        lock.release()
