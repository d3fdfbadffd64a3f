"""What the agents of a wave are told."""

import asyncio
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nuke_tui.domain.findings import Verdict
from nuke_tui.domain.lenses import Lens, charters
from nuke_tui.domain.measure import Measure
from nuke_tui.domain.packs import Pack
from nuke_tui.domain.plan import Context, Seat
from nuke_tui.domain.state import State
from nuke_tui.domain.text import one_line
from nuke_tui.engine import material
from nuke_tui.engine.readings import FIXABILITY
from nuke_tui.engine.survey import Ground
from nuke_tui.repo.analyzers import Analysis
from nuke_tui.repo.listing import within
from nuke_tui.resources import table
from nuke_tui.resources.templates import render


def background(state: State, ground: Ground) -> dict[str, Any]:
    """The values that every role's system text is rendered with."""
    return {
        "stack": state.plan.stack,
        "context": state.context or Context(),
        "severities": table("severity"),
        "diff": bool(ground.survey.changes),
    }


class Known:
    """What the ledger holds on some files, as an agent is told it."""

    def __init__(self) -> None:
        self._cited = Measure(lambda one: () if one.verdict is Verdict.UNJUDGED or one.duplicate else one.paths)

    def digest(self, state: State, paths: set[str], limit: int) -> str:
        """One line for each judged entry that cites one of these files, unless it repeats another."""
        keys = (key for key, cited in self._cited(state).items() if not paths.isdisjoint(cited))
        return within((state.findings[key].digest_line for key in keys), limit)


@dataclass
class Briefing:
    """The system text and a pack's material are the same for every seat. Only the task, which comes last, is not."""

    state: State
    ground: Ground
    lenses: list[Lens]
    analysis: Analysis = field(default_factory=Analysis)
    role: str = "auditor"
    rules: str = ""
    """What a workflow adds to the system text."""
    omitted: tuple[str, ...] = FIXABILITY
    """The optional fields of a finding that this wave is not asked for."""
    known: Known = field(default_factory=Known)

    @cached_property
    def system(self) -> str:
        values = background(self.state, self.ground)
        return render("prompts/auditor.md", charters=charters(self.lenses), rules=self.rules, **values)

    async def material(self, pack: Pack, number: int, room: int) -> str:
        if pack.kind == "outline":
            return await asyncio.to_thread(material.outline_text, self.ground, pack, self.analysis.blocks)
        text = await asyncio.to_thread(material.pack_text, self.ground, pack)
        # In a first reading of the whole scope, the neighbours are being read too.
        if number > 1 or self.ground.survey.changes or self.state.rounds[number].recalled:
            text += await material.neighbours_text(self.ground, pack, min(material.NEIGHBOUR_CHARACTERS, room // 20))
        return text

    async def task(self, seat: Seat, pack: Pack, number: int, room: int) -> str:
        paths, limit = set(pack.paths), min(12_000, room // 16)
        lenses = [lens for lens in self.lenses if lens.name in seat.lenses]
        outline = ""
        if seat.generalist:
            risks = self.ground.survey.terrain.risks
            others = sorted(risks.keys() - paths, key=lambda path: (-risks[path], path))
            outline = await asyncio.to_thread(within, material.outline_rows(self.ground, others), limit // 2)
        leads = (
            f"{lead.sites[0].place} — {one_line(lead.title, 120)}"
            for found in (self.analysis.candidates.values() if number == 1 and pack.kind == "code" else ())
            for lead in found
            if lead.lens in seat.lenses
            and any(s.path == lead.path and s.start <= lead.line <= s.end for s in pack.spans)
        )
        return render(
            "prompts/auditor-task.md",
            seat=seat,
            pack=pack,
            number=number,
            lenses=[lens.name for lens in lenses if pack.kind == "code" or lens.cross_cutting],
            angle=table("angles").get(seat.focus, ""),
            outline=outline,
            leads=within(leads, limit // 6),
            digest=self.known.digest(self.state, paths, limit),
        )
