"""One review: every engine reads the whole scope, and is told nothing of the ledger."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from nuke_tui.agents.loop import AgentError
from nuke_tui.agents.replies import SUBMIT, Reply
from nuke_tui.domain.events.ledger import CandidatesFiled
from nuke_tui.domain.events.rounds import WavePlanned
from nuke_tui.domain.lenses import Lens
from nuke_tui.domain.packs import Pack
from nuke_tui.domain.plan import Seat, Wave
from nuke_tui.domain.quell.matching import Sighting
from nuke_tui.domain.quell.records import DRIFT, Quell, Review
from nuke_tui.domain.text import counted
from nuke_tui.engine.briefing import Briefing
from nuke_tui.engine.placing import cited_code, symbol_at
from nuke_tui.engine.preflight import pack_limit
from nuke_tui.engine.purse import OverBudgetError
from nuke_tui.engine.run import Run
from nuke_tui.engine.shortfall import shortfall
from nuke_tui.engine.survey import Ground
from nuke_tui.engine.waves import WaveResult, read_wave
from nuke_tui.repo.packing import cut_packs, riskiest_first
from nuke_tui.resources import table
from nuke_tui.resources.lenses import lenses_for
from nuke_tui.resources.templates import render
from nuke_tui.workflows.quell.engines import ProgramEngine, masked_copy, program_for
from nuke_tui.workflows.quell.team import CutShortError, Reviewed


@dataclass
class _FreshBriefing(Briefing):
    async def task(self, seat: Seat, pack: Pack, number: int, room: int) -> str:
        return render("prompts/reviewer-task.md", pack=pack, profile=self.state.part(Quell).terms.profile)


async def review(run: Run, ground: Ground, cycle: int) -> Reviewed:
    state, terms = run.state, run.state.part(Quell).terms
    if cycle not in state.rounds or not state.rounds[cycle].wave.seats:
        run.emit(WavePlanned(round=cycle, wave=await _wave(run, ground), covers_scope=True))
    lenses = lenses_for(state.plan.stack.surfaces)
    if terms.profile == "refactor":
        lenses.append(Lens(name=DRIFT, **table("quell")["drift"]))
    rules = render("prompts/reviewer-rules.md", diff=bool(ground.survey.changes), profile=terms.profile).strip()
    result = await _read(run, _FreshBriefing(state, ground, lenses, role="reviewer", rules=rules), cycle)
    if state.rounds[cycle].unread():
        raise cut_short(shortfall(run, cycle, result.errors) or "", result.errors)

    filings = sorted(result.filings, key=lambda filing: filing.id)
    if not state.rounds[cycle].filed:
        invalid = [f"{filing.id}: {fault}" for filing in filings for fault in filing.reading.invalid]
        run.emit(CandidatesFiled(round=cycle, findings=[], reports=[one.id for one in filings], invalid=invalid))
        if invalid:
            run.note(
                f"Review {cycle} made {counted(len(invalid), 'report')} that the code does not bear out: see ledger.md."
            )
    engines = dict(zip((seat.name for seat in state.plan.wave.seats), terms.engines, strict=True))
    sightings = await asyncio.to_thread(
        lambda: [
            Sighting(engines[filing.author], one, symbol_at(ground, one), cited_code(ground, one.sites[0]))
            for filing in filings
            for one in filing.reading.candidates
        ]
    )
    return Reviewed(sightings, [await _verbatim(run, filing.id, engines[filing.author]) for filing in filings])


def cut_short(why: str, errors: list[AgentError]) -> CutShortError:
    return CutShortError(why, over_budget=any(isinstance(error, OverBudgetError) for error in errors))


async def _wave(run: Run, ground: Ground) -> Wave:
    seats, terrain = run.state.plan.wave.seats, ground.survey.terrain
    limit = min(pack_limit(run.settings, run.crew.model(seat.model or seat.tier)) for seat in seats)
    packs = riskiest_first(await asyncio.to_thread(cut_packs, terrain.spans, ground.texts, limit), terrain.risks)
    return Wave(seats=[seat.model_copy(update={"packs": [pack.id for pack in packs]}) for seat in seats], packs=packs)


async def _read(run: Run, briefing: Briefing, cycle: int) -> WaveResult:
    programs = [program for seat in run.state.plan.wave.seats if (program := program_for(run.settings, seat.model))]
    async with AsyncExitStack() as stack:
        if programs:
            copy = await masked_copy(run, briefing.ground.source)
            stack.push_async_callback(asyncio.to_thread, copy.cleanup)
            for program in programs:
                ProgramEngine(run, program, Path(copy.name)).serve()
        return await read_wave(run, briefing, cycle)


async def _verbatim(run: Run, name: str, engine: str) -> Review:
    agent, said = run.state.agents[name], []
    for stored in await run.archive.replies(agent.conversation):
        reply = Reply.model_validate_json(stored)
        calls = [call.get("function", {}) for call in reply.message.get("tool_calls") or ()]
        said += [reply.text, *(str(call.get("arguments")) for call in calls if call.get("name") == SUBMIT)]
    program = program_for(run.settings, engine)
    how = (
        " ".join([program.name, *program.arguments("SCHEMA", Path())]) if program else f"{agent.model} through LiteLLM"
    )
    invocation, output = f"{how}, as reviewer {agent.conversation}", "\n".join(filter(None, said))
    return Review(engine=engine, invocation=run.masker.mask(invocation), output=run.masker.mask(output))
