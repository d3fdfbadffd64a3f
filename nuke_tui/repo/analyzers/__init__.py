"""Checks that need no model. They read the frozen text, and run nothing of the repository's."""

from collections.abc import Callable, Sequence

from nuke_tui.domain.findings import Candidate
from nuke_tui.domain.packs import Span
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import one_line
from nuke_tui.repo.analyzers.cycles import import_cycles
from nuke_tui.repo.analyzers.javascript import javascript_faults
from nuke_tui.repo.analyzers.python import python_faults
from nuke_tui.repo.analyzers.repeats import repeat_faults, repeated_blocks
from nuke_tui.repo.analyzers.rules import named_rule, site_at
from nuke_tui.repo.imports import Graph
from nuke_tui.repo.packing import is_test
from nuke_tui.repo.secrets import Leak


class Analysis(Record):
    candidates: dict[str, list[Candidate]] = {}
    """By the name of the tool that found them."""
    blocks: list[list[Span]] = []
    """Duplicated blocks, each as the places where it stands. They are leads for the cross-cutting calls."""
    failures: list[str] = []
    """A line for each tool that could not finish."""


def analyze(texts: dict[str, str], graph: Graph, leaks: Sequence[Leak]) -> Analysis:
    blocks = repeated_blocks(texts)
    tools: dict[str, Callable[[], list[Candidate]]] = {
        "secret scanner": lambda: [_leaked(leak, texts) for leak in leaks if leak.path in texts],
        "ruff": lambda: python_faults(texts),
        "ast-grep": lambda: javascript_faults(texts),
        "import cycles": lambda: import_cycles(texts, graph),
        "duplicated blocks": lambda: repeat_faults(blocks, texts),
    }
    candidates, failures = {}, []
    for name, tool in tools.items():
        try:
            candidates[name] = tool()
        except Exception as error:  # One tool's fault must not cost the results of the others.
            failures.append(f"The analyzer '{name}' failed: {one_line(str(error) or type(error).__name__, 300)}")
    return Analysis(candidates=candidates, blocks=[block.spans for block in blocks], failures=failures)


def _leaked(leak: Leak, texts: dict[str, str]) -> Candidate:
    trace = [f"The scanner's rule {leak.rule} matched this line.", "The value is masked here; the file holds it."]
    rule = named_rule("secret-in-example" if is_test(leak.path) or leak.path.endswith((".md", ".rst")) else "secret")
    site = site_at(texts, leak.path, leak.line)
    return rule.candidate(f"A secret is written in the source ({leak.rule})", [site], trace)
