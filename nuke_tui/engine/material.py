"""The code that an agent is given at the start, so that it seldom needs another turn."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence

from nuke_tui.domain.findings import Candidate
from nuke_tui.domain.packs import Pack, Span, group_spans, merge_ranges
from nuke_tui.engine.preflight import Terrain
from nuke_tui.engine.survey import Ground
from nuke_tui.repo.imports import importers
from nuke_tui.repo.listing import call_sites, identifiers, listing, signatures, within
from nuke_tui.repo.symbols import surroundings

NEIGHBOUR_CHARACTERS = 8000
_MAX_NEIGHBOURS = 40


def pack_text(ground: Ground, pack: Pack) -> str:
    """Blocking: it parses the files."""
    changes = ground.survey.changes
    return "\n".join(listing(ground.source, path, start, end, changes.get(path)) for path, start, end, _ in pack.spans)


def outline_packs(terrain: Terrain, limit: int) -> list[Pack]:
    """The scope's outline, split by folder to fit. A span's size here is that of its file's entry."""
    sizes: dict[str, int] = {}
    for span in terrain.spans:
        sizes[span.path] = sizes.get(span.path, 0) + span.size
    spans = [
        Span(path, 1, 0, min(limit, len(path) + size // 45 + sum(map(len, terrain.graph.get(path, ())))) + 16)
        for path, size in sizes.items()
    ]
    return [Pack(id=f"outline{n}", spans=group, kind="outline") for n, group in enumerate(group_spans(spans, limit), 1)]


def outline_rows(ground: Ground, paths: Iterable[str]) -> Iterator[str]:
    """Blocking. Names alone, and sizes to the nearest fifty lines, so that most edits leave an outline as it was."""
    for path in paths:
        names = [
            symbol.name if symbol.depth == 0 else f".{symbol.name.rpartition('.')[2]}"
            for symbol in ground.source.symbols(path)
            if symbol.depth < 2
        ]
        size = max(50, round(ground.source.texts[path].count("\n") / 50) * 50)
        imports = ground.survey.terrain.graph.get(path)
        yield f"{path} ~{size}: {' '.join(names)}" + (f"\n  imports {' '.join(imports)}" if imports else "")


def outline_text(ground: Ground, pack: Pack, blocks: Sequence[Sequence[Span]]) -> str:
    """Blocking."""
    paths = set(pack.paths)
    repeats = (
        " = ".join(f"{span.path}:{span.start}-{span.end}" for span in block[:6])
        for block in blocks
        if block[0].path in paths
    )
    outline = within(outline_rows(ground, pack.paths), pack.size * 4)
    return f"<outline>\n{outline}\n</outline>\n<duplicated-blocks>\n{within(repeats, 4000)}\n</duplicated-blocks>"


async def neighbours_text(ground: Ground, pack: Pack, limit: int) -> str:
    """Signatures of what the pack uses from the files that it imports, and the lines elsewhere that use the pack."""
    source, graph, changes = ground.source, ground.survey.terrain.graph, ground.survey.changes
    users, own = importers(graph), pack.paths
    known_as = own + [changes[path].old_path for path in own if path in changes]

    async def outside(paths: Iterable[str]) -> list[str]:
        return await source.load([path for path in dict.fromkeys(paths) if path not in own][:_MAX_NEIGHBOURS])

    imported = [target for path in own for target in graph.get(path, ())]
    importing = [user for path in known_as for user in users.get(path, ())]
    await source.load(imported[:_MAX_NEIGHBOURS] + importing[:_MAX_NEIGHBOURS])
    imported, importing = await outside(imported), await outside(importing)

    def gather() -> str:
        used = identifiers("\n".join("\n".join(source.lines(s.path)[s.start - 1 : s.end]) for s in pack.spans))
        calls = within((row for path in importing for row in call_sites(source, path, defined)), limit * 6 // 10)
        known = within((row for path in imported for row in signatures(source, path, used)), limit - len(calls))
        sections = {"call-sites": calls, "signatures": known}
        return "".join(f"\n<{name}>\n{text}\n</{name}>" for name, text in sections.items() if text)

    defined = await asyncio.to_thread(_defined_in, ground, pack)
    return await asyncio.to_thread(gather)


def _defined_in(ground: Ground, pack: Pack) -> set[str]:
    """The names that the pack defines. Of a changed file, only those that the change touches."""
    names = set()
    for span in pack.spans:
        change = ground.survey.changes.get(span.path)
        touched = [(hunk.new_start, hunk.new_end + 1) for hunk in change.hunks] if change else []
        for symbol in ground.source.symbols(span.path):
            if any(symbol.start <= end and start <= symbol.end for start, end in touched or [(span.start, span.end)]):
                names.add(symbol.name.rpartition(".")[2])
    return {name for name in names if not name.startswith("__")}


def cited_text(ground: Ground, findings: Iterable[Candidate], limit: int) -> str:
    """Blocking. The code around each site, with less around it when it must fit in `limit` characters."""
    source, sites = ground.source, [site for finding in findings for site in finding.sites[:6]]
    for margin in (20, 6, 1):
        ranges: dict[str, list[tuple[int, int]]] = {}
        for path, line in ((site.path, site.line) for site in sites if site.path in source.texts):
            length = source.texts[path].removesuffix("\n").count("\n") + 1
            ranges.setdefault(path, []).append(surroundings(source.symbols(path), line, line, length, margin))
        parts = [
            listing(source, path, start, end, ground.survey.changes.get(path))
            for path in sorted(ranges)
            for start, end in merge_ranges(ranges[path], gap=margin)
        ]
        if sum(map(len, parts)) < limit:
            break
    return within(parts, limit)
