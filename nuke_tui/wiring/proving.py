"""Asking an audit to prove one of its findings."""

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.proofs import ProofRequested
from nuke_tui.store.log import EventLog


async def request_proof(log: EventLog, key: str) -> None:
    """A live audit proves it after its waves. A past one does when it is resumed, and repeats nothing else."""
    if log.state.workflow != "audit" or not log.state.plan.models:
        raise NukeError("Only an audit with a model can prove a finding.")
    log.append(ProofRequested(key=key))
    await log.flush()
