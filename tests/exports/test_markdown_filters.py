import pytest
from hypothesis import given, settings

from nuke_tui.domain.text import one_line, plain
from nuke_tui.resources.markdown import cell, code, fenced, markdown, paragraphs
from tests.exports.hostile import LIVE, rendered, texts

PLACES = ["{}\n", "## {}\n", "- {}\n", "1. {}\n", "> {}\n", "above\n{}\n", "| h |\n|---|\n| {} |\n", "**a {}:** b\n"]


def bare(text):
    return "".join(text.replace("`", "").split())


@pytest.mark.parametrize("place", PLACES)
@settings(max_examples=150)
@given(texts.filter(str.strip))
def test_a_line_of_outside_text_adds_no_markup_and_loses_no_character(place, text):
    page, tame = rendered(place.format(markdown(text))), rendered(place.format("TEXT"))
    assert [tag for tag in page.tags if tag != "code"] == tame.tags
    assert bare(page.text) == bare(tame.text.replace("TEXT", one_line(text)))
    assert not LIVE.search(page.prose)


@given(texts)
def test_a_code_span_holds_exactly_its_text(text):
    page = rendered(f"a {code(text)} b")
    assert (page.tags, page.text) == (["p", "code"], f"a {one_line(text) or ' '} b\n")


@given(texts)
def test_a_cell_stays_one_cell(text):
    page = rendered(f"| a | b |\n|---|---|\n| {cell(text)} | end |")
    assert page.text.split() == ["a", "b", *one_line(text).split(), "end"]
    assert page.tags.count("code") == 1


@given(texts)
def test_nothing_escapes_a_fence(text):
    page = rendered(f"{fenced(text)}\n\nend")
    assert (page.tags, page.text) == (["pre", "code", "p"], f"{plain(text)}\n\nend\n")


@settings(max_examples=300)
@given(texts)
def test_paragraphs_give_only_paragraphs_lists_and_code(text):
    page = rendered(f"{paragraphs(text)}\n\n## end")
    assert page.tags[-1] == "h2"
    assert set(page.tags[:-1]) <= {"p", "ul", "ol", "li", "pre", "code"}
    assert not LIVE.search(page.prose)


def test_ordinary_prose_stays_readable_as_source():
    text = "Call `mean([])` in parse_range (twice), at $4.10 a run."
    assert markdown(text) == text


def test_paragraphs_keep_a_list_and_the_indentation_of_fenced_code():
    text = "Do this:\n- one\n2. two\n```\nif a:\n    b()\n```\nDone."
    assert paragraphs(text) == text
