"""Saying exactly what was not read or not judged."""

from collections import Counter
from collections.abc import Sequence

from nuke_tui.agents.loop import AgentError
from nuke_tui.domain.findings import Verdict
from nuke_tui.domain.text import counted, some
from nuke_tui.engine.run import Run


def shortfall(run: Run, number: int, errors: Sequence[AgentError]) -> str | None:
    """The cause and what it left undone, or None when the round is whole. It goes by the log, not by the errors."""
    unread = run.state.rounds[number].unread()
    unjudged = [finding.id for finding in run.state.with_verdict(Verdict.UNJUDGED)]
    if not unread and not unjudged:
        return None
    causes = [cause for cause, _ in Counter(map(str, errors)).most_common(2)]
    parts = [run.crew.calls.halted or "; ".join(causes) or "an agent failed"]
    if unread:
        seats = dict.fromkeys(seat.name for seat, _ in unread)
        paths = sorted({path for _, pack in unread if pack.kind == "code" for path in pack.paths})
        parts.append(f"Unread in round {number} by {some(seats, 4)}: {some(paths) or 'the outline'}")
    if unjudged:
        parts.append(f"{counted(len(unjudged), 'candidate')} unjudged: {some(unjudged)}")
    return ". ".join(part.rstrip(".") for part in parts) + "."
