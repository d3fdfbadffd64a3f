"""A run's question: a gate, commands to approve, or a claim that only a person can ratify."""

import re
from collections.abc import Callable

from textual import events
from textual.timer import Timer

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.run import QuestionAnswered
from nuke_tui.domain.questions import Answer, Question
from nuke_tui.ui import plans
from nuke_tui.ui.actions import bindings
from nuke_tui.ui.base import app_of
from nuke_tui.ui.dialogs.simple import Dialog, Prompt
from nuke_tui.ui.finding_sheet import cited_code, headline, sources_of
from nuke_tui.ui.paint import text
from nuke_tui.ui.session import Session
from nuke_tui.ui.widgets.sheet import Row, heading, labelled

DEAF_SECONDS = 0.5


class QuestionDialog(Dialog):
    """One that opens by itself takes no answer until the keyboard has been still for a moment."""

    BINDINGS = bindings("question", "dialog.close", yes="approve", no="decline", close="later")

    def __init__(self, session: Session, question: Question, *, unbidden: bool, after: Callable[[], object]) -> None:
        waiting = session.state.waiting
        place = f" · 1 of {len(waiting)} waiting" if len(waiting) > 1 else ""
        super().__init__(f"{question.id} · {question.kind.replace('wontfix', 'WONTFIX')}{place}")
        self.session, self.question = session, question
        self._listening = not unbidden
        self._after = after
        self._argument = ""
        self._about: list[Row] = []
        self._deafness: Timer | None = None

    async def on_mount(self) -> None:
        if finding := self.session.state.findings.get(self.question.finding or ""):
            named = headline(finding)[finding.title in self.question.title :]
            self._about = [*named, *cited_code(finding, await sources_of(self.session, finding), 2)]
        elif self.question.kind == "plan":
            self._about = [Row(), *plans.plan_sheet(self.session.state.plan)]
        self._draw()
        self._deafness = self.set_interval(DEAF_SECONDS, self._listen)

    def _draw(self) -> None:
        gap = heading("The argument") if self.question.kind == "wontfix" else [Row()]
        body = self._argument or self.question.body
        facts = [re.fullmatch(r"([A-Z][a-z ]{1,15}): (.*)", one) for one in body.split("\n")]
        tabular = self.question.kind == "blast-radius" and all(facts)
        said = labelled((fact[1], fact[2]) for fact in facts if fact) if tabular else [Row(text(body))]
        title = Row(text(self.question.title, "bold"))
        self.sheet.show([title, *self._about, *([*gap, *said] if body else [])])

    def _listen(self) -> None:
        if not self._listening:
            self._listening = True
            self.refresh_bindings()
        if self.question.key in self.session.state.answers:
            self.action_close()

    def on_key(self, _: events.Key) -> None:
        if self._deafness and not self._listening:
            self._deafness.reset()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("mode", "scope"):
            launch = self.session.launch
            return self._listening and self.question.kind == "blast-radius" and plans.can_change(launch, action)
        if action == "edit":
            return self._listening and self.question.kind == "wontfix"
        return self._listening or action not in ("yes", "no")

    async def _answer(self, yes: bool) -> None:
        from nuke_tui.engine.questions import person

        self.action_close()
        answer = Answer(yes=yes, by=person(), text=self._argument)
        await self.session.emit(QuestionAnswered(key=self.question.key, answer=answer))

    async def action_yes(self) -> None:
        await self._answer(True)
        self._after()

    async def action_no(self) -> None:
        await self._answer(False)
        self._after()

    async def action_edit(self) -> None:
        def keep(argument: str) -> None:
            self._argument = argument
            self._draw()

        hint = "It is recorded with your answer, which is still to be given."
        value = " ".join((self._argument or self.question.body).split())
        await self.app.push_screen(Prompt("The argument", hint, keep, value=value, check=require_reason))

    async def _plan_again(self, change: str) -> None:
        app = app_of(self)
        await self._answer(False)
        if self.session.launch:
            await app.show_plan(self.session.launch, then=change)

    async def action_mode(self) -> None:
        await self._plan_again("mode")

    async def action_scope(self) -> None:
        await self._plan_again("scope")


class WontfixDialog(QuestionDialog):
    BINDINGS = bindings("question", "dialog.close", yes="ratify", no="refuse", close="later")


def require_reason(words: str) -> None:
    if not words:
        raise NukeError("Give a reason: later runs and other people will read it.")
