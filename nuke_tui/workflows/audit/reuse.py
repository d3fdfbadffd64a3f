"""Which of a wave's readings have been paid for before."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.memory import Dismissal, Entry, PastReading, Settlement
from nuke_tui.domain.packs import Pack
from nuke_tui.domain.plan import Plan, Seat, Wave
from nuke_tui.domain.text import digest, lines_of
from nuke_tui.engine.home_files import is_own
from nuke_tui.engine.preflight import Preflight
from nuke_tui.repo.tree import Tree
from nuke_tui.resources import REFERENCES
from nuke_tui.store.folders import HOME, home
from nuke_tui.store.memory import MEMORY, open_memory

_TEMPLATE = ("lenses.toml", "severity.toml", "prompts/auditor*.md", "prompts/_listing.md", "prompts/_background.md")


@dataclass(repr=False)
class Past:
    """All that the memory holds, as of one moment."""

    readings: dict[str, PastReading] = field(default_factory=dict)
    settlements: dict[str, Settlement] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    dismissals: dict[str, Dismissal] = field(default_factory=dict)
    trouble: str | None = None
    """Why the memory is not used. The audit then reads everything, which costs more and is never wrong."""


async def read_past(root: Path) -> Past:
    path = home(root) / MEMORY
    if not is_own(root, MEMORY):
        return Past(trouble=f"{HOME}/{MEMORY} came with the repository or is a link, so it is not used.")
    if not path.exists():
        return Past()
    try:
        async with open_memory(path) as memory:
            shelves = memory.readings, memory.settlements, memory.entries, memory.dismissals
            return Past(await shelves[0].all(), await shelves[1].all(), await shelves[2].all(), await shelves[3].all())
    except NukeError as error:
        return Past(trouble=f"Nothing is reused or remembered. {error}")


def pack_hashes(preflight: Preflight, wave: Wave, model: str) -> dict[str, str]:
    """For each pack, a hash of all that a reading of it rests on, except the seat. It holds no line number."""
    scope, stack = preflight.scope, preflight.stack
    template = [file.read_text(encoding="utf-8") for glob in _TEMPLATE for file in sorted(REFERENCES.glob(glob))]
    basis = digest(model, *template, *(preflight.guides[path] for path in stack.instructions))

    def parts(pack: Pack) -> list[str]:
        found = [basis, pack.kind]
        for path, start, end, size in pack.spans:
            text, change = scope.texts[path], scope.changes.get(path)
            whole = pack.kind == "outline" or size == len(text)
            found += [path, preflight.terrain.hashes[path] if whole else "\n".join(lines_of(text)[start - 1 : end])]
            # An import that no longer leads anywhere is a change to the importer, though its text is the same.
            found += sorted(preflight.terrain.graph.get(path, ()))
            found += [change.status, scope.old_texts.get(path, "")] if change else []
        return found

    return {pack.id: digest(*parts(pack)) for pack in wave.packs}


def reading_key(plan: Plan, seat: Seat, pack: str) -> str:
    return digest(plan.pack_hashes[pack], seat.focus, *seat.lenses)


def settlement_key(plan: Plan, pack: str) -> str:
    return digest(plan.pack_hashes[pack], plan.mode)


def hasher(hashes: Mapping[str, str], tree: Tree) -> Callable[[str], str]:
    """Gives a file's hash: as it was frozen for one in scope, and as it is now for any other."""
    return cache(lambda path: hashes.get(path) or digest(tree.optional_text(path) or ""))


def recallable(plan: Plan, past: Past, hash_of: Callable[[str], str]) -> list[tuple[str, str]]:
    """Blocking. The first wave's (seat, pack) readings that are remembered and still hold."""
    return [
        (seat.name, pack)
        for seat in plan.wave.seats
        for pack in seat.packs
        if (reading := past.readings.get(reading_key(plan, seat, pack)))
        and all(hash_of(path) == known for path, known in reading.consulted.items())
    ]


def without(wave: Wave, readings: list[tuple[str, str]]) -> Wave:
    done = set(readings)
    seats = [s.model_copy(update={"packs": [p for p in s.packs if (s.name, p) not in done]}) for s in wave.seats]
    left = {pack for seat in seats for pack in seat.packs}
    return Wave(seats=seats, packs=[pack for pack in wave.packs if pack.id in left])
