"""Checks that need no model. They read the frozen text, and run nothing of the repository's."""

from collections.abc import Sequence

from nuke_tui.domain.findings import Candidate, Severity, Site
from nuke_tui.domain.packs import Span
from nuke_tui.domain.record import Record
from nuke_tui.domain.text import lines_of
from nuke_tui.repo.imports import Graph
from nuke_tui.repo.secrets import Leak


class Analysis(Record):
    candidates: dict[str, list[Candidate]] = {}
    """By the name of the tool that found them."""
    blocks: list[list[Span]] = []
    """Duplicated blocks, each as the places where it stands. They are leads for the cross-cutting calls."""
    failures: list[str] = []
    """A line for each tool that could not finish."""


def analyze(texts: dict[str, str], graph: Graph, leaks: Sequence[Leak]) -> Analysis:
    return Analysis(candidates={"secret scanner": [_leaked(leak, texts) for leak in leaks if leak.path in texts]})


def _leaked(leak: Leak, texts: dict[str, str]) -> Candidate:
    return Candidate(
        lens="security",
        severity=Severity.HIGH,
        justification="Whoever can read the repository or its history can use the credential.",
        title=f"A secret is written in the source ({leak.rule})",
        sites=[Site(path=leak.path, line=leak.line, quote=lines_of(texts[leak.path])[leak.line - 1])],
        trace=[f"The scanner's rule {leak.rule} matched this line.", "The value is masked here; the file holds it."],
        fix="Revoke the credential, and read its replacement from the environment or a secret store.",
        refutation="It may be a made-up value for a test or an example.",
    )
