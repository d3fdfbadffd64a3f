"""The command line, the baseline and the blast-radius gate."""

import pytest

from tests.support.fixing import needs_sandbox
from tests.support.quelling import DIVISION, GOOD, dispositions

pytestmark = needs_sandbox

RED = GOOD["test_stats.py"] + "\n    def test_old(self):\n        self.fail()\n"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["base=main", "--commit", "HEAD"], "Choose one of --base and --commit"),
        (["floor=severe"], "--floor"),
        (["base="], "--base is empty"),
        (["refactor", "--accept-baseline"], "needs green tests"),
        (["refactor", "profile=general"], "contradict"),
        (["resume", "--floor", "low"], "does not take --floor"),
        (["--commit", "nowhere"], "no commit 'nowhere'"),
        (["stat.py"], "Did you mean stats.py"),
        (["--engines", "openai/unpriced", "--budget", "5usd"], "is unknown"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_spent(endpoint, quell, arguments, complaint):
    result = quell(*arguments)

    assert result.code == 2
    assert complaint in result.err
    assert not endpoint.requests


def test_no_change_is_nothing_to_review_and_never_an_accept(change, quell):
    change.commit()

    result = quell()

    assert (result.code, result.json["status"]) == (0, "done")
    assert "Nothing to review" in result.json["reason"]


@pytest.mark.parametrize("scope", [["base=main"], ["--commit", "HEAD"], ["stats.py"]])
def test_committed_work_is_reached_by_base_commit_or_path(change, quell, scope):
    change.git("checkout", "-q", "-b", "work")
    head = change.commit().git("rev-parse", "HEAD")

    assert dispositions(quell(*scope)) == {DIVISION.title: "FIXED-VERIFIED"}
    assert (change.git("status", "--porcelain"), change.git("rev-parse", "HEAD")) == (" M stats.py\n", head)


def test_a_red_baseline_blocks_with_its_failures_named_unless_it_is_accepted(change, endpoint, quell):
    change.write({"test_stats.py": RED})

    result = quell()
    assert (result.code, endpoint.requests) == (1, [])
    assert result.json["reason"].startswith("BLOCK: the baseline is red (test: test_old")
    assert "self.fail()" in change.run("show").out and "self.fail()" in change.report("ledger.md")

    assert quell("--accept-baseline").code == 0


def test_having_no_gate_blocks_and_once_accepted_is_said_to_be_untested(change, quell):
    change.git("rm", "-q", "nuke.toml", "test_stats.py")
    change.git("commit", "-q", "-m", "No tests")

    assert quell().json["reason"].startswith("BLOCK: no gate checks these files")
    assert quell("--accept-baseline").code == 0
    assert "not tested" in change.run("show").out


def test_moving_a_module_moves_its_public_api(change, endpoint, quell):
    change.git("mv", "words.py", "letters.py")
    change.run("quell", *endpoint.flags())
    assert "Tripped by: a public API (letters.py:first)" in change.run("resume", "--answer", "Q-001=yes").out


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({f"part{n}.py": "SIZE = 1\n" for n in range(9)}, "10 files"),
        ({"migrations/0002.sql": "DROP TABLE users;\n"}, "data (migrations/0002.sql)"),
        ({"words.py": "def first(text, count):\n    return text[:count]\n"}, "a public API (words.py:first)"),
    ],
)
def test_a_wide_change_waits_at_the_gate_before_any_fix(change, endpoint, quell, files, reason):
    change.write(files)
    change.run("quell", *endpoint.flags())

    result = change.run("resume", "--answer", "Q-001=yes")

    assert result.code == 4
    assert f"Tripped by: {reason}" in result.out
    assert all(part in result.out for part in ("Open: 1 high", "at most 6 cycles", "python3 -m unittest", "=yes"))
    assert not endpoint.of("fixer")


def test_declining_the_gate_changes_nothing(change, endpoint, quell):
    change.run("quell", "--ask", *endpoint.flags())
    change.run("resume", "--answer", "Q-001=yes")

    result = change.run("resume", "--answer", "Q-002=no", "--json")

    assert (result.code, result.json["reason"]) == (1, "BLOCK: the blast radius was not approved")
    assert not endpoint.of("fixer") and "quell resume" not in change.run("show").out
