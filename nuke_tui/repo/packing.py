"""Cutting a scope into packs, riskiest first."""

import math
from collections.abc import Iterable

from nuke_tui.domain.changes import Change
from nuke_tui.domain.packs import Pack, Span, cut_span, group_spans, merge_ranges, span_of
from nuke_tui.domain.text import lines_of
from nuke_tui.repo.imports import Graph, importers
from nuke_tui.repo.symbols import language_of, surroundings, symbols_in
from nuke_tui.resources import table

CHARACTERS_A_LINE = 40
WHOLE_UP_TO = 400
"""Under a diff scope, a changed file of up to this many lines is read whole."""


def scope_spans(texts: dict[str, str], changes: dict[str, Change]) -> list[Span]:
    """What is to be read of each file."""
    spans = []
    for path, text in texts.items():
        length, change = text.removesuffix("\n").count("\n") + 1, changes.get(path)
        if change is None or change.status in ("added", "deleted") or length <= WHOLE_UP_TO:
            spans.append(Span(path, 1, length, len(text)))
            continue
        lines, symbols = lines_of(text), symbols_in(path, text)
        touched = [(min(hunk.new_start + 1, length), max(hunk.new_end, 1)) for hunk in change.hunks]
        ranges = [surroundings(symbols, start, max(start, end), length) for start, end in touched or [(1, 1)]]
        spans += [span_of(path, lines, start, end) for start, end in merge_ranges(ranges, gap=10)]
    return spans


def cut_packs(spans: Iterable[Span], texts: dict[str, str], limit: int, first: int = 1) -> list[Pack]:
    pieces = [
        piece
        for span in spans
        for piece in (cut_span(span, lines_of(texts[span.path]), limit) if span.size > limit else [span])
    ]
    return [Pack(id=str(number), spans=group) for number, group in enumerate(group_spans(pieces, limit), first)]


def is_test(path: str) -> bool:
    *folders, name = path.lower().split("/")
    marks = (".test.", ".spec.", "_test.", "_spec.")
    in_folder = not {"test", "tests", "__tests__", "spec", "testing", "testdata", "fixtures"}.isdisjoint(folders)
    return in_folder or name.startswith(("test_", "conftest.", "test.")) or any(mark in name for mark in marks)


def file_risks(texts: dict[str, str], graph: Graph) -> dict[str, float]:
    """Higher for product code than for tests and prose, for what many files import, and for dangerous subjects."""
    imported, subjects = importers(graph), table("stacks")["risky_names"]
    return {
        path: (0.2 if not language_of(path) else 0.4 if is_test(path) else 1.0)
        * (1 + math.log1p(len(imported.get(path, ()))) / 2 + any(word in path.lower() for word in subjects))
        for path in texts
    }


def riskiest_first(packs: Iterable[Pack], risks: dict[str, float]) -> list[Pack]:
    return sorted(packs, key=lambda pack: -sum(risks[span.path] * span.size for span in pack.spans) / pack.size)
