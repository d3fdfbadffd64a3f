from hypothesis import given, settings

from nuke_tui.domain.events.rounds import PackRead, WavePlanned
from nuke_tui.domain.findings import Site
from nuke_tui.exports.excerpts import excerpts
from nuke_tui.exports.page import page
from tests.exports.hostile import Page, texts
from tests.exports.states import all_of, entry, state_of
from tests.support.repos import STATS
from tests.support.stories import PLAN, WAVE


def shown(site, text):
    lines = excerpts([site], {site.path: text})[site]
    return [(line.number, line.cited, "".join(text for _, text in line.pieces)) for line in lines]


def test_the_report_has_the_scorecard_the_trail_and_the_code_as_it_was_audited(repo, audit):
    audit()
    (repo.root / "stats.py").unlink()
    report = Page(repo.run("export", "--format", "html").out)
    for part in ("Scorecard", "2/5", "Round 2", "total = sum(values)", "Guard the empty case."):
        assert part in report.text
    assert not {"src", "href"} & report.attributes and "script" not in report.tags


def test_a_secret_beside_a_finding_is_masked_in_every_format(repo, audit):
    secret = "ghp_" + "Zq81LmXw27TbK3y9Zq81LmXw27TbK3y9Ab12"
    repo.commit({"stats.py": STATS.replace("sum(values)", f'sum(values, token="{secret}")')})
    audit()
    outputs = [repo.run("export", "--format", form).out for form in ("html", "sarif", "markdown", "json")]
    assert "SECRET-MASKED" in outputs[0]
    assert not any(secret in output for output in outputs)


def test_proofs_and_receipts_are_shown():
    proof = {"result": "reproduced", "script": "mean([])", "output": "ZeroDivisionError"}
    fixed = entry(disposition="FIXED-VERIFIED", proof=proof, receipt={"diff": "+    if not values:"})
    text = Page(page(state_of(fixed, workflow="fix", status="done"), {})).text
    for part in ("Proof: reproduced", "mean([])", "ZeroDivisionError", "Receipt", "+    if not values:"):
        assert part in text


def test_blank_lines_and_form_feeds_do_not_move_the_numbers():
    lines = shown(Site(path="a.py", line=4, quote="b = 2"), "\n\na = 1 \x0c\nb = 2\n")
    assert lines == [(1, False, ""), (2, False, ""), (3, False, "a = 1 \x0c"), (4, True, "b = 2")]


def test_a_quote_that_is_no_longer_at_its_line_is_shown_alone():
    assert shown(Site(path="a.py", line=1, quote="old()"), "new()\nother()\n") == [(1, True, "old()")]


@settings(max_examples=30)
@given(texts.filter(str.strip))
def test_hostile_text_adds_no_element_attribute_or_control_code(text):
    html = page(all_of(text), {text.strip(): f"\n\n{text}"})
    report, tame = Page(html), Page(page(all_of("tame"), {}))
    assert (set(report.tags), report.attributes) == (set(tame.tags), tame.attributes)
    assert report.tags.count("details") == 3
    assert not set(html) & set("\x1b\u202e\r")


def test_a_fix_that_is_yet_to_be_merged_does_not_raise_the_score():
    state = state_of(entry(disposition="FIXED-VERIFIED"), workflow="sweep", status="done", branch="audit/1")
    state.plan = PLAN
    WavePlanned(round=1, wave=WAVE, covers_scope=True).apply(state)
    for seat in WAVE.seats:
        PackRead(round=1, seat=seat.name, pack="1", candidates=0).apply(state)
    text = Page(page(state, {})).text
    assert "2/5" in text and "The fixes are on the branch audit/1." in text
