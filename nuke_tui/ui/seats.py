"""The Wave's rows: each seat of each round, with the agents that have sat in it."""

from dataclasses import dataclass, field

from nuke_tui.domain.state import Agent, State
from nuke_tui.ui.session import Session

IDLE = ("queued", "waiting for the cache")


@dataclass
class SeatView:
    name: str
    stage: str
    packs: int = 0
    read: int = 0
    reported: int = 0
    agents: list[Agent] = field(default_factory=list)

    @property
    def key(self) -> str:
        return f"{self.stage}/{self.name}"

    def having(self, status: str) -> list[Agent]:
        return [agent for agent in self.agents if agent.status == status]

    def foremost(self, session: Session) -> Agent | None:
        """The agent that the row speaks for: one at work, else one that waits or failed, else the last."""
        live = session.run.crew.live if session.run else {}
        running = self.having("running")
        working = [agent for agent in running if agent.id in live and live[agent.id].doing not in IDLE]
        return next(iter(working or running or self.having("failed") or self.agents[-1:]), None)


def round_word(state: State) -> str:
    return "cycle" if state.workflow == "quell" else "round"


def seats_of(state: State) -> dict[str, SeatView]:
    """By key, the latest stage first."""
    first = {"audit": "recon", "quell": "baseline"}.get(state.workflow, state.workflow)
    word = round_word(state)
    stages: dict[str, dict[str, SeatView]] = {first: {}}
    for number, current in state.rounds.items():
        name = f"{word} {number}" if number else first
        stage = stages[name] = {}
        for seat in current.wave.seats:
            read = sum((seat.name, pack) in current.read for pack in seat.packs)
            reported = current.reported.get(seat.name, 0)
            stage[seat.name] = SeatView(seat.name, name, len(seat.packs), read, reported)
    outside = first
    for agent in state.agents.values():
        outside = "afterwards" if agent.round else outside
        name = f"{word} {agent.round}" if agent.round else outside
        stages.setdefault(name, {}).setdefault(agent.seat, SeatView(agent.seat, name)).agents.append(agent)
    return {seat.key: seat for stage in reversed(stages.values()) for seat in stage.values()}
