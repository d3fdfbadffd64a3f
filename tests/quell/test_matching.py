"""Knowing a finding again."""

from hypothesis import given
from hypothesis import strategies as st

from nuke_tui.domain.changes import hunks_between
from nuke_tui.domain.findings import Candidate
from nuke_tui.domain.quell.matching import Sighting, disturbed, moved, pair
from tests.support.endpoint import finding

OLD = ["def mean(values):", "    return sum(values) / len(values)", "", "def top(values):", "    return max(values)"]


def report(key, title, line=2, quote=OLD[1], symbol="mean", **more):
    candidate = Candidate.model_validate(finding("stats.py", line, quote, title, **more))
    return Sighting("engine", candidate, symbol).as_finding(key, 0)


def met(reports, known):
    return {reports[at].key: entry.key for at, entry in pair(reports, known).items()}


def test_a_moved_and_reworded_report_meets_its_entry():
    assert met([report("new", "No input crashes it", line=40)], [report("old", "Divides by zero")]) == {"new": "old"}


def test_two_faults_on_one_line_stay_two():
    reports = [report("other", "Strings are not summed"), report("same", "It divides by zero")]

    assert met(reports, [report("old", "Divides by zero")]) == {"same": "old"}


def test_the_same_line_in_another_function_is_another_finding():
    assert not met([report("new", "Divides by zero", line=9, symbol="median")], [report("old", "Divides by zero")])


@given(st.lists(st.sampled_from("abcd"), max_size=12), st.lists(st.sampled_from("abcd"), min_size=1, max_size=12))
def test_a_line_that_no_hunk_holds_moves_to_the_same_text(old, new):
    hunks = hunks_between(old, new)
    for line, text in enumerate(old, 1):
        assert 1 <= moved(line, hunks) <= len(new)
        assert new[moved(line, hunks) - 1] == text or any(hunk.old_start < line <= hunk.old_end for hunk in hunks)


def test_only_an_edit_inside_a_function_changes_its_code():
    def changes_mean(at, line):
        new = [*OLD[:at], line, *OLD[at:]]
        return disturbed(1, 2, hunks_between(OLD, new), OLD, new)

    assert changes_mean(1, "    values = values or [0]")
    assert changes_mean(2, "    log(values)")
    assert not any(
        [changes_mean(0, "import math"), changes_mean(1, ""), changes_mean(2, "X = 1"), changes_mean(4, " x")]
    )
