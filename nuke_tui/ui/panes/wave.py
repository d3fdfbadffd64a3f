"""The Wave: who is working, on what, and at what cost."""

import time
from itertools import groupby

from textual.content import Content

from nuke_tui.domain.state import Agent
from nuke_tui.domain.text import amount, duration
from nuke_tui.ui import supervision
from nuke_tui.ui.actions import bindings
from nuke_tui.ui.base import app_of
from nuke_tui.ui.paint import ACCENT, BAD, GOOD, MUTED, WARN, bar, cell, fit, joined, line, text
from nuke_tui.ui.screens.transcript import TranscriptScreen
from nuke_tui.ui.seats import IDLE, SeatView, seats_of
from nuke_tui.ui.session import Session
from nuke_tui.ui.widgets.rows import Heading, Rows


class WavePane(Rows):
    BINDINGS = bindings("wave", "agent")

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.add_class("pane")
        self.border_title = "2 Wave"
        self.session = session
        self._seats: dict[str, SeatView] = {}
        self._name_width = self._count_width = 0

    def sync(self) -> None:
        self._seats = seats_of(self.session.state)
        self._name_width = max((len(seat.name) for seat in self._seats.values()), default=0)
        self._count_width = max((2 * len(str(seat.packs)) + 1 for seat in self._seats.values()), default=0)
        entries: list[str | Heading] = []
        for stage, seats in groupby(self._seats.values(), lambda seat: seat.stage):
            entries += [Heading(stage), *(seat.key for seat in seats)]
        self.empty = (
            "No model: the analyzers work alone." if self.session.state.analyzers_only else "No agent has started."
        )
        grown = entries != self.entries
        self.fill(entries)
        # Unless a person is in the pane, it shows the latest round.
        if grown and self.screen.focused is not self:
            self.action_first()
        agents = self.session.state.agents.values()
        counts = {name: sum(agent.status == name for agent in agents) for name in ("done", "failed")}
        self.border_subtitle = " · ".join(f"{count} {name}" for name, count in counts.items() if count)

    def draw(self, key: str, width: int) -> Content:
        seat = self._seats[key]
        sign, style, doing = self._news(seat, seat.foremost(self.session))
        progress = cell(f"{seat.read}/{seat.packs}" if seat.packs else "", self._count_width, MUTED, right=True)
        gauge = bar(seat.read, seat.packs, 10, style) if seat.packs else cell("", 10)
        name = cell(seat.name, min(self._name_width, max(13, width // 4)))
        start = joined([text(sign, style), name, gauge if width > 64 else None, progress + " "])
        tokens = sum(agent.usage.tokens for agent in seat.agents)
        waited = sum(agent.waited for agent in seat.agents)
        end = joined(
            [
                cell(f"waited {duration(waited)}" if waited else "", 13, MUTED, right=True) if width > 95 else None,
                cell(amount(tokens) if tokens else "", 4, MUTED, right=True),
            ]
        )
        said = line(doing, style if style in (BAD, WARN) else "")
        return joined([start, fit(said, width - start.cell_length - end.cell_length - 3), end])

    def _news(self, seat: SeatView, agent: Agent | None) -> tuple[str, str, str]:
        failed, found = len(seat.having("failed")), f"{seat.reported} reported" if seat.reported else ""
        if agent and agent.status == "running" and self.session.live:
            activity = self.session.run.crew.live.get(agent.id) if self.session.run else None
            doing = activity.doing if activity else "working"
            if activity and (left := activity.until - time.time()) > 0:
                return "◔", WARN, f"{doing}, again in {left:.0f} s"
            if doing in IDLE:
                return "○", MUTED, "paused" if self.session.paused else doing
            return "●", ACCENT, " · ".join(filter(None, (doing, found, f"{failed} failed" if failed else "")))
        if agent and agent.status in ("running", "failed"):
            return "✗", BAD, f"{f'{failed} failed: ' if failed > 1 else ''}{agent.result or 'interrupted'}"
        if seat.read < seat.packs:
            return ("○", MUTED, "queued") if self.session.live else ("✗", BAD, "not read")
        return "✓", GOOD, (found or "nothing reported") if seat.packs else agent.result if agent else ""

    @property
    def _agent(self) -> Agent | None:
        seat = self._seats.get(self.current or "")
        return seat.foremost(self.session) if seat else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "open":
            return self._agent is not None
        return supervision.allows(action, self.session, self._agent)

    def on_rows_moved(self) -> None:
        self.refresh_bindings()

    async def on_rows_chosen(self) -> None:
        await self.action_open()

    async def action_open(self) -> None:
        if self.current and (agent := self._agent):
            await self.app.push_screen(TranscriptScreen(self.session, self.current, agent.id))

    def action_stop(self) -> None:
        supervision.stop(app_of(self), self.session, self._agent)

    def action_retry(self) -> None:
        supervision.retry(app_of(self), self.session, self._agent)
