"""The plan of a run that does not exist yet, and the gate before it."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.status import Exit
from nuke_tui.settings.files import load_settings
from nuke_tui.ui import plans
from nuke_tui.ui.actions import bindings
from nuke_tui.ui.base import app_of
from nuke_tui.ui.dialogs.models import ModelPicker
from nuke_tui.ui.dialogs.simple import Prompt
from nuke_tui.ui.paint import BAD, MUTED, WARN, joined, line, text
from nuke_tui.ui.screens.base import Page
from nuke_tui.ui.session import Session
from nuke_tui.ui.threads import abandonable
from nuke_tui.ui.widgets.key_bar import KeyBar
from nuke_tui.ui.widgets.sheet import Pager, Row, Sheet
from nuke_tui.ui.widgets.title_bar import TitleBar

if TYPE_CHECKING:
    from nuke_tui.engine.preflight import Prepared
    from nuke_tui.wiring.launch import Launch


class PlanScreen(Page):
    """Without `ask`, a plan that needs no approval starts at once. `then` names an action to begin with."""

    BINDINGS = bindings("plan")

    def __init__(self, launch: "Launch", *, ask: bool, then: str | None = None) -> None:
        super().__init__()
        self.launch = launch
        self._ask, self._then = ask, then
        self._prepared: Prepared | None = None
        self._starting = False
        self._title_bar, self._sheet = TitleBar(), Sheet()
        self._pager = Pager(self._sheet, classes="pane")

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._pager
        yield KeyBar()

    def on_mount(self) -> None:
        self.set_focus(self._pager)
        self._title_bar.show(line(self.launch.workflow, "bold"), text("nothing is spent yet", MUTED))
        self.run_worker(self._begin())

    async def _begin(self) -> None:
        try:
            settings = await asyncio.to_thread(load_settings, self.launch.flags)
        except NukeError as error:
            self._refuse(error)
            return
        unset = settings.model_name(Tier.SESSION) is None and plans.wants_a_model(self.launch)
        if settings.analyzers_only and unset and self._model_is_optional:
            self._plan(plans.with_request(self.launch, no_model=True))
        elif unset and not self.launch.yes:
            await self.app.push_screen(self._picker(cancelled=self._unpicked))
        else:
            self._plan(self.launch)
            if self._then:
                await self.run_action(self._then)

    @property
    def _model_is_optional(self) -> bool:
        return hasattr(self.launch.request, "no_model")

    def _unpicked(self) -> None:
        self._ask = True
        self._plan(self.launch)

    def _plan(self, launch: "Launch") -> None:
        self.launch, self._prepared = launch, None
        self._pager.border_title = "Planning…"
        self.refresh_bindings()
        self.run_worker(partial(self._prepare, launch), group="plan", exclusive=True)  # type: ignore[arg-type]

    async def _prepare(self, launch: "Launch") -> None:
        from nuke_tui.wiring.warming import warm_before_planning, warm_for

        def prepare() -> "Prepared":
            warm_before_planning(launch.root, launch.request, load_settings(launch.flags))
            return launch.prepare()

        try:
            prepared = await abandonable(prepare)
        except (NukeError, OSError) as error:
            self._refuse(error)
            return
        plan, self._prepared = prepared.plan, prepared
        warm_for(plan)
        subject = joined([line(launch.workflow, "bold"), line(plan.mode), line(plan.scope)], " · ")
        self._title_bar.show(subject, text("nothing is spent yet", MUTED))
        why = [Row(), Row(text(f"It waits for you because {plan.confirm}.", WARN))] if plan.confirm else []
        self._sheet.show([*plans.plan_sheet(plan), *why])
        if self._ask or (plan.confirm and not launch.yes):
            self._ask = True
            self._pager.border_title = f"Start this {launch.workflow}?"
            self.refresh_bindings()
        else:
            self.action_approve()

    def _refuse(self, error: Exception) -> None:
        app, self._starting = app_of(self), False
        if not self._ask and len(app.screen_stack) == 2:
            # The command line asked for it, so the message and the exit code belong there.
            app.failure = error
            app.exit()
        self._ask, self._prepared = True, None
        self._pager.border_title = f"This {self.launch.workflow} cannot start"
        self._sheet.show([Row(text(str(error), BAD))])
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self._starting:
            return action == "quit"
        if action in ("mode", "scope"):
            return plans.can_change(self.launch, action)
        return action != "approve" or self._prepared is not None

    def action_approve(self) -> None:
        if self._prepared and not self._starting:
            self._starting = True
            self._pager.border_title = "Starting…"
            app_of(self).attempt(self._start(self._prepared))

    async def _start(self, prepared: "Prepared") -> None:
        try:
            run = await self.launch.open(prepared, attended=True, approved=self._ask)
        except (NukeError, OSError) as error:
            self._refuse(error)
        else:
            await app_of(self).drive(Session(self.launch.root, run.log, run, self.launch), instead_of=self)

    def action_mode(self) -> None:
        self._ask = True
        self._plan(plans.in_next_mode(self.launch))

    async def action_scope(self) -> None:
        self._ask, rescoped = True, partial(plans.in_scope, self.launch)
        hint = "Paths or globs from the root, or changed, staged or branch. Nothing means everything."
        value = plans.scope_words(self.launch)
        await self.app.push_screen(
            Prompt("Scope", hint, lambda words: self._plan(rescoped(words)), value=value, check=rescoped)
        )

    async def action_model(self) -> None:
        self._ask = True
        await self.app.push_screen(self._picker())

    def _picker(self, **options: object) -> ModelPicker:
        return ModelPicker(self.launch.flags, self._use, optional=self._model_is_optional, **options)  # type: ignore[arg-type]

    def _use(self, model: str | None) -> None:
        launch = replace(self.launch, flags=self.launch.flags | {"model": model})
        # Whoever has just chosen a model has not yet seen what it will cost.
        self._ask = self._ask or model is not None
        app_of(self).flags = launch.flags
        self._plan(plans.with_request(launch, no_model=model is None) if self._model_is_optional else launch)

    def action_cancel(self) -> None:
        if len(self.app.screen_stack) > 2:
            super().action_back()
        else:
            app_of(self).unstarted = Exit.SHORT
            self.app.exit()

    action_back = action_cancel
