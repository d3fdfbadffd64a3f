import os
import re
import shutil
import signal
import subprocess

from tests.support.fixing import needs_sandbox
from tests.sweep.scripts import (
    COPIES,
    DIVIDE,
    ESCAPE,
    FAULTS,
    README,
    ROUNDS,
    by_hand,
    combined,
    dispositions,
    history_of,
    result_of,
    script,
)

IDENTITY = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


CLASH = [ROUNDS, DIVIDE, COPIES, README]
FILE = ".audit/worktrees/combined/shop.py"


def reported_git(repo, which):
    report = (repo.root / ".audit/current/merge-conflicts.md").read_text()
    for command in re.findall(r"^git .*", report, re.MULTILINE)[which]:
        subprocess.run(command, shell=True, env=os.environ | IDENTITY, capture_output=True, check=False)


def keep_incoming(file):
    file.write_text(re.sub(r"<<<<<<<.*=======\n(.*)>>>>>>>[^\n]*\n", r"\1", file.read_text(), flags=re.DOTALL))


def test_two_fixes_of_one_line_halt_the_merge_until_it_is_resolved_with_plain_git(shop, endpoint, monkeypatch):
    script(endpoint, CLASH[:3])
    halt = shop.run("sweep", "--fix", "--json", *endpoint.flags())
    report = (shop.root / ".audit/current/merge-conflicts.md").read_text()
    assert (halt.code, [one["kind"] for one in halt.json["questions"]]) == (4, ["conflict"])
    assert all(words in report for words in ("agent-1 and agent-0", "shop.py", ROUNDS.title, DIVIDE.title))
    assert shop.git("-C", ".audit/worktrees/combined", "status", "--porcelain") == ""
    assert set(dispositions(halt.json).values()) == {"OPEN"}
    assert shop.run("resume", "--yes", "--answer", "Q-001=yes").code == 4

    reported_git(shop, slice(1))
    keep_incoming(shop.root / FILE)
    reported_git(shop, slice(1, None))
    monkeypatch.delenv("OPENAI_API_KEY")
    result = shop.run("collect", "--json")

    text = shop.git("show", f"{combined(shop)}:shop.py")
    assert (result.code, DIVIDE.new in text, COPIES.old in text, ROUNDS.new in text) == (0, True, False, False)
    assert [title for title, one in dispositions(result.json).items() if one == "OPEN"] == [ROUNDS.title]
    assert [agent["fixes"] for agent in history_of(shop)["agents"]] == [0, 1, 1, 0]


def test_a_half_done_resolution_is_kept_and_markers_never_reach_the_result(shop):
    halt = by_hand(shop, CLASH).run("collect", "--json")
    reported_git(shop, slice(1))
    (shop.root / FILE).write_text(half := "# half way\n" + (shop.root / FILE).read_text())
    assert (shop.run("collect").code, (shop.root / FILE).read_text()) == (4, half)

    reported_git(shop, slice(None))
    assert "markers still in it" in (
        shop.run("collect").code == 4 and (shop.root / ".audit/current/merge-conflicts.md").read_text()
    )

    keep_incoming(shop.root / FILE)
    reported_git(shop, slice(None))
    result = shop.run("collect", "--json")
    assert (result.code, result.json["questions"], result.json["run"]) == (0, [], halt.json["run"])


def test_no_setting_of_git_picks_a_side(shop):
    shop.commit({".gitattributes": "shop.py merge=mine\n"})
    by_hand(shop, [ROUNDS, DIVIDE])
    for key, value in {"merge.mine.driver": "true", "pull.twohead": "ours", "commit.gpgSign": "true"}.items():
        shop.git("config", key, value)
    assert shop.run("collect").code == 4


def test_a_collect_that_is_killed_in_the_middle_of_a_merge_goes_on(shop, tmp_path):
    by_hand(shop, FAULTS)
    stopper = tmp_path / "bin" / "git"
    stopper.parent.mkdir()
    trap = 'case "$*" in *commit*"Merge audit/agent-2"*) kill -9 $PPID; exit 1;; esac'
    stopper.write_text(f'#!/bin/sh\n{trap}\nexec {shutil.which("git")} "$@"\n')
    stopper.chmod(0o755)
    with shop.spawn("collect", env={"PATH": f"{stopper.parent}:{os.environ['PATH']}"}) as process:
        assert process.wait(120) == -signal.SIGKILL
    killed = shop.last_run.name

    result = shop.run("collect", "--json")
    assert (result.code, result.json["run"], history_of(shop)["totals"]["fixes_applied"]) == (0, killed, 4)
    assert shop.git("rev-list", "--count", "--merges", combined(shop)) == "4\n"


def test_a_merge_that_drops_a_workers_side_leaves_all_its_findings_open(shop):
    by_hand(shop, [ROUNDS, DIVIDE, README._replace(worker=1)]).run("collect")
    shop.git(
        "-C", ".audit/worktrees/combined", "merge", "-s", "ours", "--no-edit", "audit/agent-1-" + combined(shop)[6:]
    )
    result = shop.run("collect", "--json")
    assert dispositions(result.json) == {ROUNDS.title: "FIXED-VERIFIED", DIVIDE.title: "OPEN", README.title: "OPEN"}


def test_a_fix_counts_although_another_worker_adds_the_line_that_it_removed(shop):
    adds = ESCAPE._replace(old='"""A shop."""', new='"""A shop."""\nif False:\n    return total / count')
    result = by_hand(shop, [adds, DIVIDE]).run("collect", "--json")
    assert set(dispositions(result.json).values()) == {"FIXED-VERIFIED"}


@needs_sandbox
def test_gates_that_only_the_merges_break_name_the_worker_and_can_be_mended(shop):
    shop.commit({"nuke.toml": "[[gates]]\ntest = \"! grep -q '&lt;' shop.py || grep -q 'list(list' shop.py\"\n"})
    result = by_hand(shop, FAULTS).run("collect", "--yes", "--json")
    assert (result.code, history_of(shop)["verification"]["broken_by"]) == (1, 2)
    assert "agent-2" in result.json["reason"]
    assert set(dispositions(result.json).values()) == {"OPEN"}

    culprit = result_of(shop, 2)["fixes_applied"][0]["commit_hash"]
    shop.git("-C", ".audit/worktrees/combined", "revert", "--no-edit", culprit)
    again = shop.run("collect", "--json")
    assert (again.code, history_of(shop)["verification"]["state"]) == (0, "green")
    assert [title for title, one in dispositions(again.json).items() if one == "OPEN"] == [COPIES.title]


def test_a_persons_merge_of_something_else_is_never_aborted(shop):
    by_hand(shop, [ROUNDS, DIVIDE]).run("collect")
    shop.commit({"other.py": "other = 1\n"}).git("-C", ".audit/worktrees/combined", "merge", "--no-commit", "main")
    assert "Commit or abort it first" in shop.run("collect").out
    assert (shop.root / FILE).with_name("other.py").exists()


def test_a_second_conflict_does_not_name_the_fix_that_the_first_one_dropped(shop):
    third = DIVIDE._replace(worker=2, title="Division is slow", new="total * (1 / count)")
    by_hand(shop, [ROUNDS, DIVIDE, third]).run("collect")
    reported_git(shop, slice(1))
    keep_incoming(shop.root / FILE)
    reported_git(shop, slice(1, None))

    assert [one["id"] for one in shop.run("collect", "--json").json["questions"]] == ["Q-002"]
    report = (shop.root / ".audit/current/merge-conflicts.md").read_text()
    assert [fault.title in report for fault in (ROUNDS, DIVIDE, third)] == [False, True, True]
