import random

from hypothesis import given
from hypothesis import strategies as st

from nuke_tui.domain.changes import hunks_between
from nuke_tui.domain.grounding import locate
from nuke_tui.domain.packs import Span, group_spans, halve
from nuke_tui.domain.text import lines_of
from nuke_tui.repo.packing import cut_packs, scope_spans

LINES = st.lists(st.text("ab \x0c", max_size=30), min_size=1, max_size=40)
TEXTS = st.dictionaries(st.text("ab/", min_size=1, max_size=6), LINES.map(lambda rows: "\n".join(rows) + "\n"))


def covered(packs):
    return [(s.path, line) for pack in packs for s in pack.spans for line in range(s.start, s.end + 1)]


@given(TEXTS, st.integers(5, 600))
def test_packs_hold_every_line_once_and_only_a_single_line_overflows(texts, limit):
    packs = cut_packs(scope_spans(texts, {}), texts, limit)
    assert covered(packs) == [(path, n + 1) for path, text in texts.items() for n in range(len(lines_of(text)))]
    assert all(pack.size <= limit or pack.lines == 1 for pack in packs)


@given(TEXTS)
def test_halving_keeps_the_lines_and_ends_only_at_one_line(texts):
    lines = {path: lines_of(text) for path, text in texts.items()}
    for pack in cut_packs(scope_spans(texts, {}), texts, 10_000):
        halves = halve(pack, lines)
        assert covered(halves) == covered([pack]) if pack.lines > 1 else halves == []
        assert all(half.size < pack.size for half in halves)


def spans_of_a_large_repository():
    dice = random.Random(1)
    sizes = (min(100_000, int(dice.lognormvariate(8.8, 1.1))) for _ in range(800))
    return [Span(f"src/{n // 100}/{n // 12}/{n}.py", 1, 1, size) for n, size in enumerate(sizes)]


def test_packs_are_well_filled():
    spans = spans_of_a_large_repository()
    assert sum(span.size for span in spans) / (120_000 * len(group_spans(spans, 120_000))) > 0.8


@given(st.integers(0, 799), st.integers(1, 4000))
def test_one_edit_moves_few_borders(at, growth):
    spans = spans_of_a_large_repository()
    before = {group[0].path for group in group_spans(spans, 120_000)}
    spans[at] = spans[at]._replace(size=spans[at].size + growth)
    assert len({group[0].path for group in group_spans(spans, 120_000)} - before) <= 10 < len(before) / 5


@given(st.lists(st.text("ab|1 ", max_size=8), min_size=1, max_size=12), st.data())
def test_a_quote_of_whole_lines_is_found_where_it_stands(lines, data):
    at = data.draw(st.integers(1, len(lines)))
    quote = "\n".join(lines[at - 1 : at + data.draw(st.integers(0, 2))])
    if lines[at - 1].strip():
        start, end = locate(quote, lines, at)
        assert start <= at <= end
    assert locate(f"{quote}z", lines, at) is None


def test_a_quote_is_found_despite_a_wrong_line_marks_and_spacing():
    lines = ["x = 1", "def f():", "    return  x", "", "    return x + 1"]
    assert locate("2|def f():\n3+| return x", lines, 40) == (2, 3)
    assert locate("return x", lines, 4) == (3, 3)
    assert locate(" \n", lines, 1) is None


@given(LINES, LINES)
def test_hunks_turn_the_old_text_into_the_new(old, new):
    patched = list(old)
    for hunk in reversed(hunks_between(old, new)):
        patched[hunk.old_start : hunk.old_end] = new[hunk.new_start : hunk.new_end]
    assert patched == new
