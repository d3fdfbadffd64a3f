"""Reading a wave: every seat reads each of its packs, in a conversation of its own."""

import asyncio
from dataclasses import dataclass, field

from nuke_tui.agents.loop import AgentError, TooBigError
from nuke_tui.domain.events.rounds import PackRead
from nuke_tui.domain.packs import Pack, halve
from nuke_tui.domain.plan import Seat
from nuke_tui.engine.briefing import Briefing
from nuke_tui.engine.crew import Job
from nuke_tui.engine.dispatch import HaltedError
from nuke_tui.engine.filing import Filing
from nuke_tui.engine.prefixes import Prefix
from nuke_tui.engine.purse import READING_SHARE
from nuke_tui.engine.reader_tools import Reader
from nuke_tui.engine.readings import FindingsReport, Reading
from nuke_tui.engine.run import Run
from nuke_tui.engine.together import together

_SMALLEST_TO_SPLIT = 1000


@dataclass
class WaveResult:
    filings: list[Filing] = field(default_factory=list)
    errors: list[AgentError] = field(default_factory=list)
    """One for each reading that is missing."""


def agent_id(seat: Seat, pack: Pack, number: int) -> str:
    return f"{seat.name}-{pack.id}" if number == 1 else f"{seat.name}-r{number}-{pack.id}"


async def read_wave(run: Run, briefing: Briefing, number: int) -> WaveResult:
    """Read what is still unread of the wave that was planned for this round."""
    wave, recalled = run.state.rounds[number].wave, run.state.rounds[number].recalled
    seats_of: dict[str, list[Seat]] = {}
    for seat in wave.seats:
        for name in seat.packs:
            if (seat.name, name) not in recalled:
                seats_of.setdefault(name, []).append(seat)
    reading = _WaveReading(run, briefing, number)
    # Enough packs are open to keep every slot busy while followers wait, and few enough to keep memory flat.
    open_packs = asyncio.Semaphore(2 * run.settings.jobs)

    async def read(rank: int, pack: Pack) -> None:
        async with open_packs:
            await reading.read_pack(pack, seats_of[pack.id], rank)

    await together(read(rank, pack) for rank, pack in enumerate(wave.packs, 1) if pack.id in seats_of)
    return reading.result


@dataclass
class _OpenPack:
    """What the seats that read one pack share."""

    pack: Pack
    prefix: Prefix
    rank: int
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    material: str | None = None
    halves: "list[_OpenPack] | None" = None


class _WaveReading:
    def __init__(self, run: Run, briefing: Briefing, number: int) -> None:
        self.result = WaveResult()
        self._run = run
        self._briefing = briefing
        self._number = number

    async def read_pack(self, pack: Pack, seats: list[Seat], rank: int) -> None:
        opened, current = _OpenPack(pack, Prefix(len(seats)), rank), self._run.state.rounds[self._number]

        async def sit(seat: Seat) -> None:
            found = await self._read(seat, opened)
            if found is not None and (seat.name, pack.id) not in current.read:
                self._run.emit(PackRead(round=self._number, seat=seat.name, pack=pack.id, candidates=found))

        await together(map(sit, seats))

    async def _read(self, seat: Seat, opened: _OpenPack) -> int | None:
        """How many candidates the seat reported, or None when any line of the pack stays unread."""
        crew, name = self._run.crew, agent_id(seat, opened.pack, self._number)
        if not crew.was_split(name):
            try:
                reading = crew.reported(name, Reading) or await crew.ask(await self._job(name, seat, opened))
            except AgentError as error:
                if not (isinstance(error, TooBigError) and self._halves(opened, seat)):
                    self.result.errors.append(error)
                    return None
                crew.mark_split(name)
            else:
                self.result.filings.append(Filing(name, seat.name, reading))
                return len(reading.candidates)
        counts = await together(self._read(seat, half) for half in self._halves(opened, None))
        return None if None in counts else sum(filter(None, counts))

    def _halves(self, opened: _OpenPack, seat: Seat | None) -> list[_OpenPack]:
        """Given a seat, none when its model could not take even the smallest pack."""
        pack, source = opened.pack, self._briefing.ground.source
        if seat and self._run.crew.model(seat.model or seat.tier).room < len(self._briefing.system) + 4000:
            return []
        if opened.halves is None:
            lines = {path: source.lines(path) for path in pack.paths}
            smaller = halve(pack, lines) if pack.size > _SMALLEST_TO_SPLIT else []
            opened.halves = [_OpenPack(half, Prefix(opened.prefix.readers), opened.rank) for half in smaller]
        return opened.halves

    async def _job(self, name: str, seat: Seat, opened: _OpenPack) -> Job[Reading]:
        briefing, crew = self._briefing, self._run.crew
        if crew.calls.halted:
            raise HaltedError(crew.calls.halted)
        room = crew.model(seat.model or seat.tier).room
        async with opened.lock:
            opened.material = opened.material or await briefing.material(opened.pack, self._number, room)
        reader, lenses = Reader(briefing.ground.source, room), [lens.name for lens in briefing.lenses]
        omitted = briefing.omitted if briefing.ground.survey.changes else (*briefing.omitted, "older")
        return Job(
            role=briefing.role,
            id=name,
            model=seat.model or seat.tier,
            system=briefing.system,
            material=opened.material,
            task=await briefing.task(seat, opened.pack, self._number, room),
            report=lambda: FindingsReport(briefing.ground, reader, lenses, omitted),
            tools=reader.tools,
            seat=seat.name,
            round=self._number,
            priority=opened.rank,
            share=READING_SHARE,
            prefix=opened.prefix,
        )
