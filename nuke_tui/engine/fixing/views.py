"""A commit, and a change, as agents and reports may see them: masked."""

import asyncio
from collections.abc import Iterable, Sequence
from difflib import unified_diff
from weakref import WeakKeyDictionary

from nuke_tui.domain.findings import Finding
from nuke_tui.domain.grounding import locate
from nuke_tui.engine.material import cited_text
from nuke_tui.engine.preflight import Terrain
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground, Survey
from nuke_tui.repo.commits import Commits, CommitTree
from nuke_tui.repo.listing import listing
from nuke_tui.repo.source import Source

_COMMITS: WeakKeyDictionary[Run, Commits] = WeakKeyDictionary()


def commits_of(run: Run) -> Commits:
    """One for the whole run, so that git is not asked twice."""
    if run not in _COMMITS:
        _COMMITS[run] = Commits(run.root)
    return _COMMITS[run]


def ground_of(source: Source) -> Ground:
    terrain = Terrain(spans=[], graph={}, risks={})
    return Ground(source, Survey(revision=source.tree.revision, terrain=terrain, changes={}, leaks=[]))


async def ground_at(run: Run, commit: str, paths: Iterable[str] = ()) -> Ground:
    """For a `Bench` or a `Reader` over a commit, with these files loaded."""
    source = Source(await asyncio.to_thread(CommitTree, commits_of(run), commit), run.masker)
    await source.load(paths)
    return ground_of(source)


async def masked_diff(run: Run, old: str, new: str) -> str:
    """Made from the masked files. In git's own diff, a few lines from the middle of a key would not be recognised."""
    paths = await asyncio.to_thread(commits_of(run).changed, old, new)
    before, after = [(await ground_at(run, commit, paths)).source for commit in (old, new)]
    return await asyncio.to_thread(lambda: "".join(_file_diff(path, before, after) for path in paths))


def _file_diff(path: str, before: Source, after: Source) -> str:
    sides = {"a": before, "b": after}
    old, new = (source.lines(path) if path in source.texts else [] for source in sides.values())
    names = [f"{side}/{path}" if path in source.tree else "/dev/null" for side, source in sides.items()]
    rows = list(unified_diff(old, new, names[0], names[1], lineterm="")) or ["(it changed in a way that is not shown)"]
    return "\n".join([f"diff --git a/{path} b/{path}", *rows, ""])


def relocated(finding: Finding, source: Source) -> Finding:
    """With each site at the line where its quote now is. One whose quote is gone stays as near as it can."""
    sites = []
    for site in finding.sites:
        lines = source.lines(site.path) if site.path in source.texts else []
        place = locate(site.quote, lines, site.line)
        sites.append(site.model_copy(update={"line": place[0] if place else max(1, min(site.line, len(lines)))}))
    return finding.model_copy(update={"sites": sites})


def code_for(ground: Ground, paths: Iterable[str], findings: Sequence[Finding], limit: int) -> str:
    """Blocking. The loaded files whole while they fit in `limit` characters, and of the rest what the findings cite."""
    source, parts, left_out = ground.source, [], set()
    for path in (path for path in dict.fromkeys(paths) if source.texts.get(path)):
        if len(source.texts[path]) < limit * 2 // 3:
            parts.append(listing(source, path, 1, len(source.lines(path))))
            limit -= len(parts[-1])
        else:
            left_out.add(path)
    cited = [relocated(finding, source) for finding in findings if left_out.intersection(finding.paths)]
    return "\n".join(parts + ([cited_text(ground, cited, limit)] if cited else []))
