"""One agent's conversation, as it happens."""

import json
from collections.abc import Iterator
from contextlib import suppress

from textual.app import ComposeResult
from textual.containers import VerticalGroup

from nuke_tui.agents.replies import Message, Reply, json_value
from nuke_tui.domain.describe import spending
from nuke_tui.domain.state import Agent
from nuke_tui.domain.text import counted, duration, lines_of
from nuke_tui.store.archive import Turn
from nuke_tui.store.log import StoreError
from nuke_tui.ui import supervision
from nuke_tui.ui.actions import bindings
from nuke_tui.ui.base import app_of
from nuke_tui.ui.paint import ACCENT, BAD, GOOD, MUTED, joined, line, text
from nuke_tui.ui.screens.base import Page
from nuke_tui.ui.seats import seats_of
from nuke_tui.ui.session import Session
from nuke_tui.ui.widgets.key_bar import KeyBar
from nuke_tui.ui.widgets.sheet import Pager, Row, Sheet, heading
from nuke_tui.ui.widgets.title_bar import TitleBar

_SHORT = 6
_DEEPEST = 6


class TranscriptScreen(Page):
    BINDINGS = bindings("agent", "transcript", "app.back", back="back")

    def __init__(self, session: Session, seat: str, agent: str) -> None:
        super().__init__()
        self.session, self._seat, self._agent_id = session, seat, agent
        self._title_bar, self._turns, self._now = TitleBar(), Sheet(), Sheet()
        self._pager = Pager(VerticalGroup(self._turns, self._now), classes="pane")
        self._whole = False
        self._loaded: object = None

    @property
    def agent(self) -> Agent:
        return self.session.state.agents[self._agent_id]

    @property
    def _siblings(self) -> list[str]:
        seat = seats_of(self.session.state).get(self._seat)
        names = [agent.id for agent in seat.agents] if seat else []
        return names if self._agent_id in names else [self._agent_id]

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._pager
        yield KeyBar()

    async def on_mount(self) -> None:
        self.set_focus(self._pager)
        self._pager.anchor()
        await self._sync()
        self.set_interval(0.2, self._sync)

    async def _sync(self) -> None:
        agent, siblings = self.agent, self._siblings
        waited = text(f"waited {duration(agent.waited)}" if agent.waited else "", MUTED)
        self._title_bar.show(
            joined([line(agent.id, "bold"), line(agent.model)], " · "), text(spending(agent.usage)), waited
        )
        self._pager.border_title = line(f"{agent.role} · {siblings.index(agent.id) + 1} of {len(siblings)}")
        self._now.show([Row(), *self._latest(agent)])
        if (now := (agent.conversation, agent.usage.calls, agent.status, self._whole)) != self._loaded:
            with suppress(StoreError, ValueError):
                await (await self.session.open_log()).flush()
                turns = await (await self.session.archive()).transcript(agent.conversation)
                self._loaded = now
                self._turns.show([row for turn in turns for row in self._turn(turn)][1:])
                self.refresh_bindings()

    def _latest(self, agent: Agent) -> list[Row]:
        if self.session.run and (activity := self.session.run.crew.live.get(agent.id)):
            return [Row(line(f"● {activity.doing}", ACCENT)), Row(text(activity.stream))]
        if agent.status == "running":
            return [Row(text("● working", ACCENT) if self.session.live else text("✗ interrupted", BAD))]
        return [Row(text(f"✗ {agent.result}", BAD) if agent.status == "failed" else text(f"✓ {agent.result}", GOOD))]

    def _turn(self, turn: Turn) -> list[Row]:
        rows = []
        for message in turn.sent:
            if message.get("role") != "assistant":
                rows += [*heading(str(message.get("role"))), *self._shortened(str(message.get("content") or ""))]
        reply = Reply.model_validate_json(turn.reply)
        return [*rows, Row(), Row(text("model", f"bold {GOOD}")), *_said(reply.message)]

    def _shortened(self, words: str) -> list[Row]:
        lines = lines_of(words)
        if self._whole or len(lines) <= _SHORT + 1:
            return [Row(text(one), text("│ ", MUTED)) for one in lines]
        more = text(f"… {counted(len(lines) - _SHORT, 'more line')}", MUTED)
        return [Row(one, text("│ ", MUTED)) for one in (*map(text, lines[:_SHORT]), more)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("previous", "next"):
            return len(self._siblings) > 1
        return supervision.allows(action, self.session, self.agent)

    async def _step(self, step: int) -> None:
        siblings = self._siblings
        self._agent_id = siblings[(siblings.index(self._agent_id) + step) % len(siblings)]
        await self._sync()

    async def action_previous(self) -> None:
        await self._step(-1)

    async def action_next(self) -> None:
        await self._step(1)

    async def action_whole(self) -> None:
        self._whole = not self._whole
        await self._sync()

    def action_stop(self) -> None:
        supervision.stop(app_of(self), self.session, self.agent)

    def action_retry(self) -> None:
        if self.session.resumable:
            self.action_back()
        supervision.retry(app_of(self), self.session, self.agent)


def _said(message: Message) -> list[Row]:
    rows = [
        Row(text(str(message[part]), style))
        for part, style in (("reasoning_content", MUTED), ("content", ""))
        if message.get(part)
    ]
    for call in message.get("tool_calls") or []:
        function = call.get("function") or {}
        raw = str(function.get("arguments") or "")
        value = json_value(raw)
        name = line(f"{function.get('name')}"[:20], "$text-accent")
        if len(raw) >= 70 and isinstance(value, dict):
            rows += [Row(name), *_outline(value, 1)]
        else:
            rows.append(Row(text(raw), name + " "))
    return rows


def _outline(value: dict[str, object] | list[object], depth: int) -> Iterator[Row]:
    """As JSON, an edit's code would be one line with its breaks escaped."""
    for label, part in value.items() if isinstance(value, dict) else enumerate(value, 1):
        lead = text("  " * depth) + line(f"{label}"[:20], MUTED) + " "
        if not (part and isinstance(part, dict | list)):
            yield Row(text(part if isinstance(part, str) else json.dumps(part)), lead)
        elif depth == _DEEPEST:
            yield Row(text(json.dumps(part, ensure_ascii=False)), lead)
        else:
            yield Row(lead=lead)
            yield from _outline(part, depth + 1)
