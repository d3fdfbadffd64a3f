"""The Ledger beside its detail, and what a person does to findings in either."""

from contextlib import suppress
from dataclasses import replace

from textual.containers import Horizontal

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.findings import Decision, Disposition, Finding
from nuke_tui.domain.text import counted, plain, some
from nuke_tui.ui import follow_up
from nuke_tui.ui.actions import bindings
from nuke_tui.ui.base import app_of
from nuke_tui.ui.dialogs.question import require_reason
from nuke_tui.ui.dialogs.simple import Prompt
from nuke_tui.ui.editor import edit
from nuke_tui.ui.panes.detail import Detail
from nuke_tui.ui.panes.ledger import Ledger
from nuke_tui.ui.session import Session
from nuke_tui.ui.sifting import GROUPINGS, SORTS, following, parse_filter

_NOT_TRUE = "A person read it and found it untrue."


class Findings(Horizontal):
    BINDINGS = bindings("ledger")

    def __init__(self, session: Session) -> None:
        self.session = session
        self.ledger, self.detail = Ledger(session), Detail(session)
        super().__init__(self.ledger, self.detail)
        self._undo: list[dict[str, Decision | None]] = []
        self._last_reason = ""

    def sync(self) -> None:
        self.ledger.sync()
        self.detail.show(self.ledger.finding, self.ledger.current in self.ledger.stale)

    def on_rows_moved(self) -> None:
        self.sync()

    def on_rows_chosen(self) -> None:
        self.action_open()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        state, recording = self.session.state, bool(app_of(self).label)
        if action in ("filter", "undo"):
            return bool(state.findings)
        allowed = {
            "fix": not recording,
            "edit": not recording,
            "prove": not recording and state.workflow == "audit" and bool(state.plan.models),
        }
        return self.ledger.current is not None and allowed.get(action, True)

    def action_open(self) -> None:
        self.detail.display = self.ledger.display = self.ledger.steered = True
        self.screen.set_focus(self.ledger if self.screen.focused is self.detail else self.detail)

    def action_next(self) -> None:
        self.ledger.action_down()

    def action_previous(self) -> None:
        self.ledger.action_up()

    def sift(self, **changes: str) -> None:
        self.ledger.sieve = replace(self.ledger.sieve, **changes)
        self.sync()
        self.screen.refresh_bindings()

    async def action_filter(self) -> None:
        def apply(query: str) -> None:
            # Half-typed words are no error until they are accepted.
            with suppress(NukeError):
                parse_filter(query)
                self.sift(query=query)

        hint = "sev:high  sev:med+  lens:security  path:src  is:open  -is:rejected  text"
        query = self.ledger.sieve.query
        await self.app.push_screen(Prompt("Filter", hint, apply, value=query, check=parse_filter, preview=apply))

    def action_sort(self) -> None:
        self.sift(sort=following(self.ledger.sieve.sort, SORTS))

    def action_group(self) -> None:
        self.sift(grouping=following(self.ledger.sieve.grouping, GROUPINGS))

    def action_mark(self) -> None:
        self.ledger.marked ^= {self.ledger.current or ""}
        self.ledger.action_down()
        self.sync()
        self.screen.refresh_bindings()

    def action_mark_all(self) -> None:
        shown = set(self.ledger.keys)
        self.ledger.marked = set() if shown <= self.ledger.marked else shown
        self.ledger.refresh()
        self.sync()
        self.screen.refresh_bindings()

    async def action_wontfix(self) -> None:
        await self._ask_why(Disposition.WONTFIX, "WONTFIX {}: why is it acceptable?")

    async def action_explain(self) -> None:
        await self._ask_why(Disposition.FALSE_POSITIVE, "False positive {}: why is it untrue?")

    async def action_false_positive(self) -> None:
        await self._dismiss(self.ledger.targets, Disposition.FALSE_POSITIVE, _NOT_TRUE)

    async def _ask_why(self, disposition: Disposition, title: str) -> None:
        targets = self.ledger.targets

        async def dismiss(why: str) -> None:
            self._last_reason = why
            await self._dismiss(targets, disposition, why)

        names, hint = some((finding.id for finding in targets), 3), "Recorded with your name."
        prompt = Prompt(title.format(names), hint, dismiss, value=self._last_reason, check=require_reason)
        await self.app.push_screen(prompt)

    async def _dismiss(self, targets: list[Finding], disposition: Disposition, why: str) -> None:
        from nuke_tui.wiring.decisions import by_person

        if fixed := [one.id for one in targets if one.disposition is Disposition.FIXED]:
            raise NukeError(f"{some(fixed)}: already fixed, so there is nothing to dismiss.")
        if [finding.key for finding in targets] == [self.ledger.current]:
            self.ledger.action_down()
        await self._decide({finding.key: by_person(disposition, why) for finding in targets})

    async def _decide(self, decisions: dict[str, Decision | None]) -> None:
        self._undo.append({key: self.session.state.findings[key].decision for key in decisions})
        self.ledger.marked -= decisions.keys()
        await self.session.decide(decisions)
        self.sync()

    async def action_undo(self) -> None:
        if not self._undo:
            await self.action_reopen()
            self._undo.clear()
            return
        earlier = self._undo.pop()
        await self.session.decide(earlier)
        self.sync()
        self.ledger.go_to(next(iter(earlier)))

    async def action_reopen(self) -> None:
        dismissed = (Disposition.WONTFIX, Disposition.FALSE_POSITIVE, Disposition.DEFERRED)
        keys = [one.key for one in self.ledger.targets if one.decision and one.disposition in dismissed]
        if keys:
            await self._decide(dict.fromkeys(keys))
        else:
            app_of(self).tell("There is no decision to take back here.")

    def action_copy(self) -> None:
        from nuke_tui.resources.templates import render

        targets = self.ledger.targets
        self.app.copy_to_clipboard(plain("\n".join(render("reports/finding.md", finding=one) for one in targets)))
        app_of(self).tell(f"Copied {counted(len(targets), 'finding')} as Markdown.")

    async def action_edit(self) -> None:
        if finding := self.ledger.finding:
            await edit(self.app, self.session.root, finding.path, finding.line)

    async def action_fix(self) -> None:
        await follow_up.fix(app_of(self), self.session, self.ledger.targets)

    async def action_prove(self) -> None:
        await follow_up.prove(app_of(self), self.session, self.ledger.targets)
