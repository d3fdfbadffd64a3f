"""Under `refactor`: tests that pin the scope's behaviour, before anything else is touched."""

import asyncio
import posixpath
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from nuke_tui.agents.loop import AgentError, BadRepliesError
from nuke_tui.domain.text import counted, some
from nuke_tui.engine.fixing.fixer import Order, attempt
from nuke_tui.engine.fixing.gates import Gates
from nuke_tui.engine.fixing.weakening import weakenings
from nuke_tui.engine.run import Run
from nuke_tui.repo.imports import import_graph
from nuke_tui.repo.listing import identifiers
from nuke_tui.repo.packing import is_test
from nuke_tui.repo.symbols import language_of, symbols_in
from nuke_tui.repo.tree import Tree
from nuke_tui.resources import table
from nuke_tui.resources.templates import render
from nuke_tui.workflows.quell.planning import FIXER
from nuke_tui.workflows.quell.reviewing import cut_short
from nuke_tui.workflows.quell.scope import diff_of

_TRIES = 2


class Pin(NamedTuple):
    has_tests: bool
    loose: list[str]
    """The files of code in scope that no test reaches."""
    adequacy: str


def pin_of(root: Path, commit: str, scope: Collection[str]) -> Pin:
    """Blocking. It goes by imports and names, and so says what tests reach and not what they assert."""
    tree = Tree(root, commit)
    texts = {path: text for path in tree.paths if language_of(path) and (text := tree.optional_text(path))}
    inline = table("fixing")["tests"]["inline"]
    tests = {path: identifiers(text) for path, text in texts.items() if is_test(path) or re.search(inline, text)}
    graph, reached, frontier = import_graph(texts), set(tests), list(tests)
    while frontier:
        fresh = set(graph.get(frontier.pop(), ())) - reached
        reached |= fresh
        frontier += fresh
    code = {
        path: names
        for path in scope
        if path in texts and not is_test(path)
        if (names := {symbol.name.rpartition(".")[2] for symbol in symbols_in(path, texts[path]) if symbol.depth < 2})
    }

    def named_by_its_own_test(path: str) -> bool:
        """Where tests share a package with the code, they import nothing."""
        stem = posixpath.splitext(posixpath.basename(path))[0].lower()
        return any(stem in posixpath.basename(test).lower() and code[path] & used for test, used in tests.items())

    loose = [path for path in code if path not in reached and not named_by_its_own_test(path)]
    used = set().union(*(names for path, names in tests.items() if is_test(path)))
    public = sorted({name for names in code.values() for name in names if not name.startswith("_")})
    unnamed = [name for name in public if name not in used]
    adequacy = (
        f"Tests reach {len(code) - len(loose)} of the {counted(len(code), 'file')} of code in scope, and name "
        f"{len(public) - len(unnamed)} of their {counted(len(public), 'public symbol')}"
        + (f" (not {some(unnamed, 8)})." if unnamed else ".")
        + " This goes by imports and names, and is no measure of coverage."
    )
    return Pin(bool(tests), loose, adequacy)


async def weave(run: Run, gates: Gates, start: str, loose: list[str]) -> tuple[str, str]:
    """The start with new characterisation tests that pass on it, or else the start itself and why."""
    commits, problem = gates.shop.commits, ""

    def new_tests(commit: str, paths: list[str]) -> str | None:
        added = {path: commits.read(commit, path) for path in paths if is_test(path) and not commits.read(start, path)}
        return commits.write(start, added, "Pin the present behaviour") if added else None

    change = await diff_of(run, loose, run.state.plan.base, start)
    for number in range(1, _TRIES + 1):
        feedback = render("prompts/quell-safety-net.md", loose=loose, change=change, problem=problem).strip()
        order = Order(id=f"safety-net-{number}", base=start, findings=[], files=loose, model=FIXER, feedback=feedback)
        try:
            made = await attempt(run, order)
        except BadRepliesError as error:
            problem = str(error)
            continue
        except AgentError as error:
            raise cut_short(f"{order.id}: {error}", [error]) from None
        netted = made.commit and await asyncio.to_thread(new_tests, made.commit, made.paths)
        if not netted:
            problem = "no new test was written"
            continue
        result, before = await gates.baseline(netted), await gates.baseline(start)
        passed = [sum(len(one.check.passed) for one in gate.checks) for gate in (before, result)]
        if result.red:
            problem = f"the new tests do not pass on the code as it is: {some(result.failures)}\n{result.output}"
        elif edits := await asyncio.to_thread(weakenings, commits, start, netted):
            problem = f"TEST-EDITED: {some(map(str, edits))}"
        elif passed[0] and passed[1] <= passed[0]:
            problem = "the gates do not run the new tests"
        elif still := (await asyncio.to_thread(pin_of, run.root, netted, loose)).loose:
            problem = f"no new test reaches {some(still)}"
        else:
            return netted, ""
    return start, problem.partition("\n")[0]
