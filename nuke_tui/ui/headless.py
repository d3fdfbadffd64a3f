"""Progress as lines of text, for a run that nobody watches on a screen."""

from collections.abc import Callable

from nuke_tui.domain.describe import plan_rows
from nuke_tui.domain.events import Event
from nuke_tui.domain.events.agents import AgentEnded, CallDelayed
from nuke_tui.domain.events.rounds import BatchesPlanned, RoundFinished, WavePlanned
from nuke_tui.domain.events.run import Noted, PhaseBegan
from nuke_tui.domain.plan import Plan
from nuke_tui.domain.state import State
from nuke_tui.domain.text import amount, counted, one_line, some


def plan_text(workflow: str, plan: Plan) -> str:
    rows = [f"  {label:<9} {one_line(text)}" for label, text in plan_rows(plan)]
    return "\n".join([f"{workflow} · {plan.mode}", *rows])


def progress(state: State, say: Callable[[str], None]) -> Callable[[Event], None]:
    """A listener for the run's log."""

    def listen(event: Event) -> None:
        if line := _line(state, event):
            minutes, seconds = divmod(round(state.elapsed), 60)
            say(f"{minutes:3d}:{seconds:02d}  {one_line(line)}")

    return listen


def _line(state: State, event: Event) -> str | None:
    match event:
        case PhaseBegan():
            return event.phase
        case WavePlanned() if event.wave.seats:
            return f"round {event.round}: {some((seat.name for seat in event.wave.seats), 6)}"
        case AgentEnded():
            tokens = amount(state.agents[event.id].usage.tokens)
            return f"{'✗' if event.status == 'failed' else '✓'} {event.id}: {event.result} ({tokens} tokens)"
        case CallDelayed():
            return f"… {event.agent}: {event.why}, again in {event.seconds:.0f} s"
        case BatchesPlanned():
            candidates = counted(sum(len(batch.keys) for batch in event.batches), "candidate")
            return f"judging {candidates} in {counted(len(event.batches), 'batch', 'batches')}"
        case RoundFinished() if state.dry_target:
            return f"round {event.round}: {event.count} new of medium or above, dry {event.dry}/{state.dry_target}"
        case RoundFinished() if state.workflow in ("quell", "fix"):
            return f"round {event.round}: {event.count} open"
        case Noted():
            return f"note: {event.text}"
    return None
