"""Which lines were read. A line counts only when every seat that had to read it gave a valid report on it."""

from nuke_tui.domain.packs import merge_ranges
from nuke_tui.domain.plan import Exclusion
from nuke_tui.domain.record import Record
from nuke_tui.domain.state import State


class Coverage(Record):
    lines: int = 0
    read: int = 0
    unread: list[str] = []
    excluded: list[Exclusion] = []

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means every line."""
        return self.read * 100 // self.lines if self.lines else 0


def coverage(state: State) -> Coverage:
    plan = state.plan
    covering = None if state.covering_round is None else state.rounds[state.covering_round]
    if covering is None or not covering.wave.seats:
        return Coverage(lines=plan.lines, unread=list(plan.files), excluded=plan.excluded)
    missed = {pack.id: pack for _, pack in covering.unread() if pack.kind == "code"}.values()
    return Coverage(
        lines=plan.lines,
        read=max(0, plan.lines - sum(pack.lines for pack in missed)),
        unread=sorted({path for pack in missed for path in pack.paths}),
        excluded=plan.excluded,
    )


def lenses_run(state: State) -> dict[str, bool]:
    """For each lens of the first wave, whether all of its territory was read."""
    first = state.rounds.get(1)
    short = {lens for seat, _ in first.unread() for lens in seat.lenses} if first else set()
    return {lens: bool(first) and lens not in short for seat in state.plan.wave.seats for lens in seat.lenses}


def lines_read_again(state: State) -> int:
    """The lines that fresh eyes or a miss-hunter read after the first wave."""
    ranges: dict[str, list[tuple[int, int]]] = {}
    for current in state.rounds.values():
        generalists = {seat.name for seat in current.wave.seats if seat.generalist}
        reread = {pack for seat, pack in current.read if seat in generalists}
        for pack in current.wave.packs:
            for span in pack.spans if pack.id in reread and pack.kind == "code" else ():
                ranges.setdefault(span.path, []).append((span.start, span.end))
    return sum(end - start + 1 for spans in ranges.values() for start, end in merge_ranges(spans))
