"""What each seat of a wave reads."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, pairwise

from nuke_tui.domain.lenses import Lens
from nuke_tui.domain.modes import Mode
from nuke_tui.domain.packs import Pack, Span
from nuke_tui.domain.plan import Seat, Wave
from nuke_tui.domain.state import State
from nuke_tui.domain.text import counted
from nuke_tui.domain.waves import area_count, first_seats, is_cross_cutting, later_seats, place
from nuke_tui.engine.material import outline_packs
from nuke_tui.engine.preflight import Preflight, Terrain, pack_limit
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.repo.imports import by_feature, by_layer
from nuke_tui.repo.packing import cut_packs, riskiest_first
from nuke_tui.resources.lenses import lenses_for

_AXES = ("directory", "feature", "layer")
_SMALL_SCOPE_PACKS = 8


def first_wave(mode: Mode, preflight: Preflight, limit: int) -> Wave:
    terrain, surfaces = preflight.terrain, preflight.stack.surfaces
    lenses = lenses_for(surfaces)
    areas = _areas(mode, terrain.spans, preflight.scope.texts, limit)
    outlines = outline_packs(terrain, limit)
    seats = [
        _reading(seat, [*seat.packs, *_ids(outlines)]) if is_cross_cutting(seat, lenses) else seat
        for seat in first_seats(mode, lenses, [_ids(area) for area in areas], surfaces)
    ]
    return Wave(seats=seats, packs=riskiest_first([pack for area in areas for pack in area], terrain.risks) + outlines)


def _areas(mode: Mode, spans: Sequence[Span], texts: dict[str, str], limit: int) -> list[list[Pack]]:
    """The scope's packs in the mode's areas. All seats share one cut, so that they share the prompt cache."""
    paths = list(dict.fromkeys(span.path for span in spans))
    count = area_count(mode, len(paths), sum(span.lines for span in spans))
    if mode is Mode.UNLIMITED:
        chunk_of = {path: at * count // len(paths) for at, path in enumerate(paths)}
        chunks: list[list[Span]] = [[] for _ in range(count)]
        for span in spans:
            chunks[chunk_of[span.path]].append(span)
        areas: list[list[Pack]] = []
        for chunk in chunks:
            areas.append(cut_packs(chunk, texts, limit, first=int(areas[-1][-1].id) + 1 if areas else 1))
        return areas
    packs = cut_packs(spans, texts, limit)
    if count > len(packs):
        packs = cut_packs(spans, texts, max(1, packs[0].size * 6 // 10))
    if count == 1 or len(packs) == 1:
        return [packs]
    sizes = list(accumulate(pack.size for pack in packs))
    middle = min(range(1, len(packs)), key=lambda at: abs(sizes[at - 1] - sizes[-1] / 2))
    return [packs[start:end] for start, end in pairwise((0, middle, len(packs)))]


async def later_wave(run: Run, ground: Ground, mode: Mode, lenses: list[Lens], settled: Collection[str]) -> Wave:
    """It leaves alone the first wave's `settled` packs, which an earlier audit took through all of its rounds."""
    limit = pack_limit(run.settings, run.crew.model(mode.rules.auditor))
    live = [pack for pack in run.state.plan.wave.packs if pack.kind == "code" and pack.id not in settled]
    return await asyncio.to_thread(_later_wave, run.state.snapshot(), ground, mode, lenses, live, limit)


def _later_wave(state: State, ground: Ground, mode: Mode, lenses: list[Lens], live: list[Pack], limit: int) -> Wave:
    number = len(state.trail) + 1
    terrain = ground.survey.terrain.model_copy(update={"spans": _joined(span for pack in live for span in pack.spans)})
    tallies = [state.tally(earlier) for earlier in range(1, number)]
    seats, remarks = later_seats(mode, lenses, tallies)
    hot, generalists = [s for s in seats if not s.generalist], [s for s in seats if s.generalist]
    # `unlimited` passes through all three axes. Elsewhere the first wave's own cut is never repeated.
    axis = _AXES[(number - 1) % 3] if mode is Mode.UNLIMITED else _AXES[1 + number % 2]
    spans = _along(axis, terrain)
    cited = {seat.name: {p for f in tallies[-1].serious if f.lens in seat.lenses for p in f.paths} for seat in hot}

    if mode is Mode.UNLIMITED:
        areas = _areas(mode, spans, ground.source.texts, limit)
        packs = [pack for area in areas for pack in area]
        hot_areas = {n: {p.id for a in areas if any(c & set(p.paths) for p in a) for p in a} for n, c in cited.items()}
        placed = [
            _reading(one, [name for name in one.packs if name in hot_areas[seat.name]])
            for seat in hot
            for one in place(mode, seat, lenses, [_ids(area) for area in areas])
        ]
        fresh, remark = packs, f"Chunks are cut by {axis}."
    else:
        delta = {path for finding in tallies[-1].serious for path in finding.paths}
        packs = (
            cut_packs([span for span in terrain.spans if span.path in delta], ground.source.texts, limit) if hot else []
        )
        placed = [_reading(seat, _ids(packs)) for seat in hot]
        remarks += [f"Delta: {counted(len(delta), 'cited file')}, with signatures and call sites."] if packs else []
        # Cut at other borders too, so that what one cut parted stands together in this one.
        fresh = cut_packs(spans, ground.source.texts, limit * 2 // 3, first=len(packs) + 1) if generalists else []
        fresh = _second_look(state, live, riskiest_first(fresh, terrain.risks))
        packs, remark = packs + fresh, f"Fresh eyes read {sum(p.lines for p in fresh):,} lines, cut by {axis}."

    seats = [seat for seat in placed if seat.packs] + [_reading(seat, _ids(fresh)) for seat in generalists]
    if not seats:
        # What was confirmed cites only files outside the scope, and a round must read something.
        packs = live[:1]
        seats = [_reading(seat, _ids(packs)) for seat in hot]
    read = {name for seat in seats for name in seat.packs}
    packs = riskiest_first([pack for pack in packs if pack.id in read], terrain.risks)
    return Wave(seats=seats, packs=packs, remarks=remarks + ([remark] if generalists else []))


def _joined(spans: Iterable[Span]) -> list[Span]:
    """With the pieces of a file put together again, so that it can be cut elsewhere."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and (joined[-1].path, joined[-1].end + 1) == (span.path, span.start):
            joined[-1] = joined[-1]._replace(end=span.end, size=joined[-1].size + span.size)
        else:
            joined.append(span)
    return joined


def _along(axis: str, terrain: Terrain) -> list[Span]:
    if axis == "directory":
        return terrain.spans
    ordered = (by_feature if axis == "feature" else by_layer)(terrain.risks, terrain.graph)
    rank = {path: at for at, path in enumerate(ordered)}
    return sorted(terrain.spans, key=lambda span: rank[span.path])


def _second_look(state: State, live: list[Pack], packs: list[Pack]) -> list[Pack]:
    """All of a small scope. Of a large one, a quarter: the riskiest of what has had the fewest second looks."""
    if len(live) <= _SMALL_SCOPE_PACKS:
        return packs
    seen: dict[str, list[Span]] = {}
    for earlier in state.rounds.values():
        names = {name for seat in earlier.wave.seats if seat.generalist for name in seat.packs}
        for span in (span for pack in earlier.wave.packs if pack.id in names for span in pack.spans):
            seen.setdefault(span.path, []).append(span)

    def looks(pack: Pack) -> int:
        overlaps = (min(s.end, o.end) - max(s.start, o.start) + 1 for s in pack.spans for o in seen.get(s.path, ()))
        return round(4 * sum(max(0, lines) for lines in overlaps) / pack.lines)

    chosen: list[Pack] = []
    room = sum(pack.lines for pack in live) // 4
    for pack in sorted(packs, key=looks):
        if chosen and pack.lines > room:
            break
        chosen.append(pack)
        room -= pack.lines
    return chosen


def _ids(packs: Sequence[Pack]) -> list[str]:
    return [pack.id for pack in packs]


def _reading(seat: Seat, packs: list[str]) -> Seat:
    return seat.model_copy(update={"packs": packs})
