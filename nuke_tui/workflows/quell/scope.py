"""The frozen scope: the same files against the same base, as each cycle leaves them. It also says what they reach."""

import asyncio
from collections.abc import Collection, Mapping
from functools import cache

from nuke_tui.domain.changes import Change, Hunk, hunks_between
from nuke_tui.domain.findings import Site
from nuke_tui.domain.quell.matching import disturbed, moved
from nuke_tui.domain.quell.records import Quell, Track
from nuke_tui.domain.quell.reviews import Place
from nuke_tui.domain.text import lines_of, some
from nuke_tui.engine.fixing.views import commits_of, masked_diff
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.repo.exclusions import patterns
from nuke_tui.repo.listing import within
from nuke_tui.repo.packing import file_risks, is_test, scope_spans
from nuke_tui.repo.source import Source, aside
from nuke_tui.repo.symbols import Symbol, enclosing, symbols_in
from nuke_tui.repo.tree import Tree
from nuke_tui.resources import table

_DIFF_CHARACTERS = 20_000
_NEAR = 3
"""The lines around a site that are its code, where no symbol holds it."""


async def scope_at(run: Run, first: Ground, commit: str, edited: Collection[str]) -> Ground:
    """The run's scope in this commit, with the tests that fixers have added to it."""
    plan, origins = run.state.plan, first.survey.changes
    start = run.state.part(Quell).terms.start
    # Files that are read whole have no base but what they were at the start.
    base = plan.base if origins else start

    def read() -> tuple[Tree, dict[str, str], dict[str, str], dict[str, Change]]:
        tree, before = Tree(run.root, commit), Tree(run.root, base) if base else None
        texts, olds, changes = {}, {}, {}
        for path in dict.fromkeys([*plan.files, *edited]):
            old_path = origins[path].old_path if path in origins else path
            old, new = before and before.optional_text(old_path), tree.optional_text(path)
            if old and new:
                texts[path], olds[aside("base", path)] = new, old
                status = "modified" if old_path == path else "renamed"
                hunks = hunks_between(lines_of(old), lines_of(new))
                change = Change.model_validate({"status": status, "old_path": old_path, "hunks": hunks})
            # A new file that a fixer deleted is shown as deleted: removing the work must not remove it from review.
            elif text := new or old or Tree(run.root, start).optional_text(path):
                texts[path], change = text, Change(status="added" if new else "deleted", old_path=old_path)
            else:
                continue
            if origins or path in edited:
                changes[path] = change
        return tree, texts, olds, changes

    tree, texts, olds, changes = await asyncio.to_thread(read)
    guides = {name: text for name, text in first.source.texts.items() if name.startswith("//")}
    source = Source(tree, run.masker, guides, run.archive.put_files)
    await source.freeze(texts | olds)
    spans = await asyncio.to_thread(scope_spans, texts, changes if origins else {})
    graph = first.survey.terrain.graph
    terrain = first.survey.terrain.model_copy(update={"spans": spans, "risks": file_risks(texts, graph)})
    return Ground(source, first.survey.model_copy(update={"revision": commit, "terrain": terrain, "changes": changes}))


async def diff_of(run: Run, paths: Collection[str], old: str | None, new: str) -> str:
    """These files alone, masked and cut to a size for a prompt. It is empty without an `old` commit."""
    if not (old and paths):
        return ""

    def alone() -> str:
        commits = commits_of(run)
        return commits.write(old, {path: commits.read(new, path) for path in paths}, "Some of the edits")

    return within(lines_of(await masked_diff(run, old, await asyncio.to_thread(alone))), _DIFF_CHARACTERS)


def places_in(run: Run, commit: str, tracks: Mapping[str, Track]) -> dict[str, Place]:
    """Blocking. Each is measured from where it was last reported, so an edit that was taken back counts as none."""
    tree = cache(lambda revision: Tree(run.root, revision))

    @cache
    def change(since: str, path: str) -> tuple[list[str], list[str], list[Hunk], list[Symbol]]:
        before, after = (tree(revision).optional_text(path) or "" for revision in (since, commit))
        old, new = lines_of(before), lines_of(after)
        return (old, new, hunks_between(old, new), symbols_in(path, before)) if old != new else (old, new, [], [])

    def follow(since: str, site: Site) -> tuple[Site, bool]:
        old, new, hunks, symbols = change(since, site.path)
        if not old or not new:
            return site, old != new
        line = min(site.line, len(old))
        around, last = enclosing(symbols, line), line + site.quote.count("\n")
        start, end = (around[-1].start, around[-1].end) if around else (max(1, line - _NEAR), last + _NEAR)
        now = site.model_copy(update={"line": min(moved(line, hunks), len(new))})
        return now, disturbed(start, min(max(end, last), len(old)), hunks, old, new)

    followed = {key: [follow(track.commit, site) for site in track.sites] for key, track in tracks.items()}
    return {
        key: Place([site for site, _ in sites], any(touched for _, touched in sites))
        for key, sites in followed.items()
        if sites
    }


def secrets_in(ground: Ground) -> list[str]:
    """The places, among the lines that are to be reviewed, that are masked."""
    return [
        f"{leak.path}:{leak.line}"
        for leak in ground.survey.leaks
        if any(span.start <= leak.line <= span.end for span in ground.spans_of(leak.path))
    ]


def reach(ground: Ground, paths: Collection[str]) -> list[str]:
    """Blocking. The data and the public interfaces that the scope touches."""
    product = [path for path in paths if not is_test(path)]
    found = {
        kind: sorted(map(str, patterns(rules).match_files(product))) for kind, rules in table("quell")["reach"].items()
    }
    for path in (path for path in product if path in ground.survey.changes):
        change, source = ground.survey.changes[path], ground.source
        deleted = change.status == "deleted"
        old = symbols_in(path, source.texts.get(path if deleted else aside("base", path), ""))
        gone = deleted or change.status == "renamed"
        kept = set() if gone else {(symbol.name, _declared(symbol)) for symbol in source.symbols(path)}
        found["a public API"] += [
            f"{path}:{symbol.name}"
            for symbol in old
            if (symbol.name, _declared(symbol)) not in kept and _public(path, symbol, old)
        ]
    return [f"{kind} ({some(names, 3)})" for kind, names in found.items() if names]


def _declared(symbol: Symbol) -> str:
    return symbol.signature.partition("{")[0].partition("=>")[0].strip()


def _public(path: str, symbol: Symbol, symbols: list[Symbol]) -> bool:
    outer = enclosing(symbols, symbol.start)[0]
    marks = table("quell")["public"].get(path.rpartition(".")[2])
    hidden = any(part.startswith("_") and not part.endswith("__") for part in symbol.name.split("."))
    exported = (
        outer.name[0].isupper() if path.endswith(".go") else not marks or any(m in outer.signature for m in marks)
    )
    return symbol.depth < 2 and exported and not hidden and "private " not in symbol.signature
