"""Agents starting, spending and ending."""

from nuke_tui.domain.events.base import Event
from nuke_tui.domain.state import Agent, AgentStatus, State
from nuke_tui.domain.usage import Usage


class AgentStarted(Event):
    id: str
    role: str
    seat: str
    round: int
    model: str
    attempt: int = 1

    def apply(self, state: State) -> None:
        agent = Agent(self.id, self.role, self.seat, self.round, self.model, state.updated, self.attempt)
        if earlier := state.agents.get(self.id):
            agent.usage = earlier.usage
        state.agents[self.id] = agent


class CallFinished(Event):
    agent: str
    usage: Usage

    def apply(self, state: State) -> None:
        state.usage += self.usage
        state.agents[self.agent].usage += self.usage


class CallDelayed(Event):
    agent: str
    seconds: float
    why: str

    def apply(self, state: State) -> None:
        state.agents[self.agent].waited += self.seconds


class CacheFoundCold(Event):
    """The provider should have cached a prompt, and did not."""

    def apply(self, state: State) -> None:
        if estimate := state.plan.estimate:
            state.plan = state.plan.model_copy(update={"estimate": estimate.without_cache()})


class AgentEnded(Event):
    id: str
    status: AgentStatus
    result: str = ""
    spoiled: bool = False

    def apply(self, state: State) -> None:
        agent = state.agents[self.id]
        agent.status, agent.result, agent.spoiled = self.status, self.result, self.spoiled
