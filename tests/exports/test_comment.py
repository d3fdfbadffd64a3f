import pytest
from hypothesis import given

from nuke_tui.domain.quell.records import Delivery, Quell
from nuke_tui.exports.comment import comment
from nuke_tui.exports.sarif import sarif
from tests.exports.hostile import LIVE, NASTY, rendered, texts
from tests.exports.states import all_of, entry, state_of
from tests.support.endpoint import finding
from tests.support.stories import PLAN


def test_the_comment_begins_with_its_marker_and_lists_the_finding(repo, audit):
    audit()
    text = repo.run("export", "--format", "markdown").out
    assert text.startswith("<!-- nuke-tui:audit -->\n## nuke-tui audit: 1 finding (1 high)\n")
    assert "| F-001 | high | `stats.py:6` | The total is divided by zero" in text
    assert "100% read" in text


@pytest.mark.parametrize("status", [None, "incomplete", "interrupted", "waiting", "stopped"])
def test_an_unfinished_run_without_findings_has_no_result(status):
    text = comment(state_of(status=status))
    assert "no result" in text and "[!WARNING]" in text


def test_analyzers_alone_say_that_no_model_read_the_code(repo):
    repo.run("audit", "--no-model")
    text = repo.run("export", "--format", "markdown").out
    assert "analyzers only" in text and "No model read the code" in text


def test_a_huge_ledger_fits_a_comment_and_says_what_is_left_out():
    long = "🙂|" * 3000
    found = [entry(n, (long, n, long), title=long, fix=long, trace=[long] * 30, severity="low") for n in range(1, 300)]
    text = comment(
        state_of(*found, entry(300, severity="critical"), status="incomplete", reason=long, notes=[long] * 9)
    )
    assert len(text.encode()) < 65_536
    assert f"And {300 - text.count('| F-')} more" in text
    assert "| F-300 | critical" in text


@given(texts.filter(str.strip))
def test_hostile_text_changes_nothing_but_the_words(text):
    page, tame = (rendered(comment(all_of(words))) for words in (text, "tame"))
    assert [tag for tag in page.tags if tag != "code"] == [tag for tag in tame.tags if tag != "code"]
    assert not LIVE.search(page.prose)


def test_hostile_text_stays_text_in_the_runs_own_files(repo, endpoint, audit):
    path, quote = "<img src=x> [l](y) @octocat | `a`.py", 'x = "``` <script> ![i](https://evil.test/i.png)"'
    repo.commit({path: quote + "\n", "<img src=y>.lock": "x\n", "<img src=z>.min.js": "x\n"})
    endpoint.on("scout", {"conventions": NASTY, "architecture": NASTY})
    endpoint.on("researcher", {"quality_bar": NASTY})
    audit(finding(path, 1, quote, title=NASTY, fix=NASTY, trace=[NASTY], justification=NASTY, refutation=NASTY))
    pages = {file.name: rendered(file.read_text()) for file in repo.last_run.glob("*.md")}
    assert path in pages["findings.md"].text and quote in pages["findings.md"].text
    for name, page in pages.items():
        assert not {"img", "script", "details"} & set(page.tags), name
        assert page.tags.count("h1") == 1, name
        assert "evil.test" not in page.prose and "@octocat" not in page.prose, name


def test_a_sweep_that_was_only_prepared_is_no_success():
    state = state_of(workflow="sweep", status="done", reason="prepared only")
    state.plan = PLAN
    assert "no result" in comment(state) and "[!WARNING]\n> done: prepared only" in comment(state)
    assert sarif(state)["runs"][0]["invocations"][0]["executionSuccessful"] is False


@pytest.mark.parametrize(("delivered", "words"), [("applied", "were applied"), ("patch", "were not applied")])
def test_an_accepted_quell_has_no_caveat_and_says_where_its_fixes_are(delivered, words):
    state = state_of(entry(disposition="FIXED-VERIFIED"), workflow="quell", status="accepted", reason="ACCEPT (ZERO)")
    state.part(Quell).delivery = Delivery(files=["stats.py"], state=delivered)
    assert words in comment(state) and "[!" not in comment(state)
