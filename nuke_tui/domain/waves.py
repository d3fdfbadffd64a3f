"""Who sits in each wave of an audit. What a seat then reads is the workflow's business."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nuke_tui.domain.findings import Finding
from nuke_tui.domain.lenses import Lens, charters
from nuke_tui.domain.modes import Mode
from nuke_tui.domain.plan import Seat

_SPLIT_ABOVE = {Mode.LIGHT: (80, 40_000), Mode.FULL: (200, 80_000)}
_ONE_FOR_EACH_AREA = {
    Mode.LIGHT: ("behavioral", "quality"),
    Mode.FULL: ("correctness", "structure", "simplicity", "types"),
}
ANGLES = ("state", "contracts", "failure")


class Tally(NamedTuple):
    """How a finished round went."""

    serious: list[Finding]
    """Its new confirmed findings of medium and above."""
    judged: int
    rejected: int

    @property
    def calm(self) -> bool:
        return len(self.serious) < 3 and self.rejected < 0.1 * max(1, self.judged)


def area_count(mode: Mode, files: int, lines: int) -> int:
    if mode is Mode.UNLIMITED:
        # Chunks grow on a very large scope, so that no lens has to be dropped.
        return -(-files // (25 if files > 500 else 15))
    most_files, most_lines = _SPLIT_ABOVE.get(mode, (files, lines))
    return 2 if files > most_files or lines > most_lines else 1


def specialists(mode: Mode, lenses: list[Lens]) -> list[Seat]:
    """One seat for each charter in the two small modes, and for each lens in the two large ones."""
    tier = mode.rules.auditor
    if mode in (Mode.MICRO, Mode.LIGHT):
        return [
            Seat(name=name, kind="charter", lenses=[lens.name for lens in bundle], tier=tier)
            for name, bundle in charters(lenses).items()
        ]
    return [Seat(name=lens.name, kind="lens", lenses=[lens.name], tier=tier) for lens in lenses]


def is_cross_cutting(seat: Seat, lenses: list[Lens]) -> bool:
    return seat.kind in ("charter", "lens") and any(lens.cross_cutting for lens in lenses if lens.name in seat.lenses)


def place(mode: Mode, seat: Seat, lenses: list[Lens], areas: Sequence[list[str]]) -> list[Seat]:
    """`seat` over all of the areas' packs, or one copy of it for each area where the mode splits it."""
    if mode is Mode.UNLIMITED:
        split = seat.kind == "lens" and not is_cross_cutting(seat, lenses)
    else:
        split = seat.name in _ONE_FOR_EACH_AREA.get(mode, ())
    if not split or len(areas) == 1:
        return [seat.model_copy(update={"packs": [pack for area in areas for pack in area]})]
    return [seat.model_copy(update={"name": f"{seat.name}-area{n}", "packs": area}) for n, area in enumerate(areas, 1)]


def first_seats(mode: Mode, lenses: list[Lens], areas: Sequence[list[str]], surfaces: list[str]) -> list[Seat]:
    seats = specialists(mode, lenses)
    if mode is Mode.UNLIMITED:
        seats += [
            Seat(name=f"security-{surface}", kind="surface", lenses=["security"], tier=seats[0].tier, focus=surface)
            for surface in surfaces
        ]
    return [placed for seat in seats for placed in place(mode, seat, lenses, areas)]


def later_seats(mode: Mode, lenses: list[Lens], rounds: Sequence[Tally]) -> tuple[list[Seat], list[str]]:
    """The seats of the round that follows `rounds`, and a remark for each rule that shaped them."""
    number, last = len(rounds) + 1, rounds[-1]
    remarks = []

    def heat(seat: Seat, tally: Tally) -> int:
        found = Counter(finding.lens for finding in tally.serious)
        return sum(found[lens] for lens in seat.lenses)

    everyone = specialists(mode, lenses)
    hot = sorted((seat for seat in everyone if heat(seat, last)), key=lambda seat: -heat(seat, last))
    if mode is Mode.MICRO:
        hot = [seat for seat in hot if all(heat(seat, tally) for tally in rounds)]
        if retired := [seat.name for seat in everyone if seat not in hot]:
            remarks.append(f"Retired after a dry round: {', '.join(retired)}.")

    fresh = {Mode.MICRO: 0, Mode.LIGHT: int(number in (2, 4, 6)), Mode.FULL: 2, Mode.UNLIMITED: 3}[mode]
    hunter = mode is Mode.UNLIMITED or (mode is not Mode.MICRO and (number == 2 or bool(last.serious)))
    if not (hot or fresh or hunter):
        fresh = 1
        remarks.append("No seat was due, and a round that reads nothing cannot be dry: fresh eyes read instead.")
    generalists = _generalists(mode, lenses, number, fresh, hunter)

    # This is also the order of staying in a half-wave: the hottest charter, then those who look elsewhere.
    seats = hot[:1] + generalists + hot[1:]
    if mode is Mode.LIGHT and last.calm and len(seats) > 1:
        kept = -(-len(seats) // 2)
        remarks.append(f"Half-wave after a calm round: {', '.join(seat.name for seat in seats[kept:])} left out.")
        seats = seats[:kept]
    return seats, remarks


def _generalists(mode: Mode, lenses: list[Lens], number: int, fresh: int, hunter: bool) -> list[Seat]:
    every_lens, tier = [lens.name for lens in lenses], mode.rules.fresh_eyes
    seats = [
        Seat(
            name="fresh-eyes" if fresh == 1 else f"fresh-eyes{n + 1}",
            kind="fresh-eyes",
            lenses=every_lens,
            tier=tier,
            focus=ANGLES[(number - 2 + n) % len(ANGLES)],
        )
        for n in range(fresh)
    ]
    if hunter:
        seats.append(Seat(name="miss-hunter", kind="miss-hunter", lenses=every_lens, tier=tier))
    return seats
