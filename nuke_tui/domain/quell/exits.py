"""When the loop stops, and which of its states is the best."""

from itertools import pairwise

from nuke_tui.domain.events.quell import StandingTaken
from nuke_tui.domain.events.rounds import RoundFinished
from nuke_tui.domain.findings import Disposition, Finding
from nuke_tui.domain.quell.ledger import Changes, blocking, track, unresolved
from nuke_tui.domain.quell.records import BASELINE, DRIFT, Ending, Quell, Stop
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.state import State
from nuke_tui.domain.text import counted, some

MAX_DISPUTES = 3
_FLAT_CYCLES = 2


def take_standing(state: State, cycle: int) -> Changes:
    keys = [finding.key for finding in blocking(state)]
    if state.part(Quell).standings.get(cycle) != keys:
        yield StandingTaken(cycle=cycle, keys=keys)


def finish_cycle(state: State, cycle: int) -> Changes:
    """The ledger diff."""
    yield from take_standing(state, cycle)
    quell = state.part(Quell)
    before, now = set(quell.standings[cycle - 1]), set(quell.standings[cycle])
    back = {key for key in now - before if quell.tracks[key].returned == cycle}
    moves = {"closed": before - now, "persisting": before & now, "new": now - before - back, "re-emerged": back}
    yield RoundFinished(round=cycle, count=len(now), movement={name: len(keys) for name, keys in moves.items()})


def stop_after(state: State) -> Stop | None:
    """The exit that is due after the latest cycle, if any. It goes by the ledger as it is now."""
    quell, left, cycle = state.part(Quell), blocking(state), len(state.trail)
    if cycle == BASELINE:
        return None
    if not left:
        if quell.check.green:
            return Stop(ending=Ending.ACCEPT)
        return Stop(ending=Ending.BLOCK, why="the gates are red, and dismissing that does not make them green")
    if frozen := [finding.id for finding in left if finding.disposition is Disposition.FROZEN]:
        return Stop(ending=Ending.BLOCK, why=f"{some(frozen)} came back twice: FROZEN")
    if disputed := [finding.id for finding in left if track(state, finding).disputes >= MAX_DISPUTES]:
        return Stop(ending=Ending.BLOCK, why=f"the fixer's claim on {some(disputed)} was refused {MAX_DISPUTES} times")
    counts = [len(quell.standings[number]) for number in range(quell.stalled_at, cycle + 1)][-_FLAT_CYCLES - 1 :]
    flat = len(counts) > _FLAT_CYCLES and all(before <= after for before, after in pairwise(counts))
    # A try that is owed ends in a fix or in BLOCK, either of which says more than a flat count does.
    if flat and not any(track(state, finding).owed == cycle for finding in left):
        return Stop(ending=Ending.DIMINISHING, why=f"the open count has not fallen for {_FLAT_CYCLES} cycles")
    if cycle >= state.round_cap:
        return Stop(ending=Ending.CAP, why=f"the cap of {counted(state.round_cap, 'cycle')} was reached")
    return None


def open_in(state: State, cycle: int) -> list[Finding]:
    """What is wrong with that cycle's code: what stood then, less what has been dismissed since."""
    findings = (state.findings[key] for key in state.part(Quell).standings[cycle])
    return [finding for finding in findings if unresolved(finding) or finding.disposition is Disposition.FIXED]


def best_cycle(state: State) -> int | None:
    """Green, fully reviewed, free of drift and unratified test edits, with the fewest open, worst severity first."""
    quell = state.part(Quell)
    sound = [
        cycle
        for cycle in quell.standings
        if quell.checks[cycle].green
        and not any(one.lens == DRIFT or track(state, one).origin == "test-edit" for one in open_in(state, cycle))
    ]

    def badness(cycle: int) -> list[int]:
        left = open_in(state, cycle)
        return [*(sum(finding.severity is severity for finding in left) for severity in Severity), -cycle]

    return min(sound, key=badness, default=None)
