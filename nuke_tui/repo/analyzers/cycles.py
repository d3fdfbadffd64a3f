"""Import cycles that exist while modules load. An import for types, or inside a function, closes none."""

import posixpath
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ast_grep_py import SgNode

from nuke_tui.domain.findings import Candidate
from nuke_tui.repo.analyzers.rules import named_rule, site_at
from nuke_tui.repo.imports import Graph, Resolver
from nuke_tui.repo.symbols import family_of, language_of, parse
from nuke_tui.resources import table

Edges = Mapping[str, Collection[str]]


def import_cycles(texts: dict[str, str], graph: Graph) -> list[Candidate]:
    """One candidate for each knot of files, showing its shortest cycle through the first of them."""
    rules = table("analyzers")["load-time-imports"]
    known = {path: graph[path] for path in graph if path in texts and family_of(path) in rules}
    resolver = Resolver({*texts, *graph, *(target for targets in graph.values() for target in targets)})
    lines: dict[str, dict[str, int]] = {}
    # The graph holds every import, so only the files in its knots need parsing.
    for path in (path for knot in _knots(known) for path in knot):
        lines[path] = {}
        for node in _load_time_imports(path, texts[path], rules[family_of(path)]):
            for target in resolver.targets(path, node.text()) & set(graph[path]):
                lines[path].setdefault(target, node.range().start.line + 1)

    found = []
    for knot in sorted(_knots(lines)):
        cycle = _shortest_cycle(knot[0], lines)
        steps = list(zip(cycle, [*cycle[1:], cycle[0]], strict=True))
        trace = [f"{path} imports {target} while it loads." for path, target in steps]
        trace += [f"In all, {len(knot)} files depend on each other this way."] * (len(knot) > len(cycle))
        through_entry = any(posixpath.basename(path).startswith(("__init__.", "index.")) for path in cycle)
        rule = named_rule("cycle-through-package" if through_entry else "cycle")
        sites = [site_at(texts, path, lines[path][target]) for path, target in steps]
        found.append(rule.candidate(f"Import cycle: {' → '.join([*cycle, cycle[0]])}", sites, trace))
    return found


def _load_time_imports(path: str, text: str, rule: dict[str, Any]) -> list[SgNode]:
    root = None if path.endswith((".pyi", ".d.ts", ".d.mts", ".d.cts")) else parse(path, text)
    if root is None:
        return []
    nodes = root.find_all(**rule)
    if language_of(path) not in ("TypeScript", "TSX"):
        return nodes
    values = {node.text() for node in root.find_all(**table("analyzers")["typescript-values"])}
    return [node for node in nodes if not _erased(node, values)]


def _erased(statement: SgNode, values: set[str]) -> bool:
    """TypeScript drops an import whose names are used only as types, whether or not it says `type`."""
    if any(child.kind() == "type" for child in statement.children()):
        return True
    if exported := statement.find_all(kind="export_specifier"):
        return all(specifier.children()[0].kind() == "type" for specifier in exported)
    clause = statement.find(kind="import_clause")
    return clause is not None and values.isdisjoint(name.text() for name in clause.find_all(kind="identifier"))


def _knots(edges: Edges) -> Iterator[list[str]]:
    """The strongly connected components of two files or more, by Kosaraju's method and without recursion."""
    finished, seen = [], set()
    stack = [(path, False) for path in edges]
    while stack:
        path, leaving = stack.pop()
        if leaving:
            finished.append(path)
        elif path in edges and path not in seen:
            seen.add(path)
            stack += [(path, True), *((target, False) for target in edges[path])]
    users: dict[str, list[str]] = {}
    for path, targets in edges.items():
        for target in targets:
            users.setdefault(target, []).append(path)
    for first in reversed(finished):
        knot, waiting = [], [first]
        while waiting:
            if (path := waiting.pop()) in seen:
                seen.remove(path)
                knot.append(path)
                waiting += users.get(path, ())
        if len(knot) > 1:
            yield sorted(knot)


def _shortest_cycle(start: str, edges: Edges) -> list[str]:
    ways, seen = deque([[start]]), {start}
    while start not in (targets := edges.get((way := ways.popleft())[-1], ())):
        ways += ([*way, target] for target in sorted(targets) if target not in seen)
        seen.update(targets)
    return way
