import os
import re
import shutil
import signal
import subprocess

import pytest

from tests.sweep.scripts import COPIES, DIVIDE, FAULTS, README, ROUNDS, combined, dispositions, history_of, script

IDENTITY = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


@pytest.fixture
def halted(shop, endpoint):
    script(endpoint, [ROUNDS, DIVIDE, COPIES, README])
    shop.halt = shop.run("sweep", "--fix", "--json", *endpoint.flags())
    shop.file = shop.root / ".audit/worktrees/combined/shop.py"
    return shop


def reported_git(repo, which):
    report = (repo.root / ".audit/current/merge-conflicts.md").read_text()
    for command in re.findall(r"^git .*", report, re.MULTILINE)[which]:
        subprocess.run(command, shell=True, env=os.environ | IDENTITY, capture_output=True, check=False)


def keep_incoming(file):
    file.write_text(re.sub(r"<<<<<<<.*=======\n(.*)>>>>>>>[^\n]*\n", r"\1", file.read_text(), flags=re.DOTALL))


def test_two_fixes_of_one_line_halt_the_merge_until_it_is_resolved_with_plain_git(halted, monkeypatch):
    report = (halted.root / ".audit/current/merge-conflicts.md").read_text()
    assert (halted.halt.code, [one["kind"] for one in halted.halt.json["questions"]]) == (4, ["conflict"])
    assert all(words in report for words in ("agent-1 and agent-0", "shop.py", ROUNDS.title, DIVIDE.title))
    assert halted.git("-C", ".audit/worktrees/combined", "status", "--porcelain") == ""
    assert set(dispositions(halted.halt.json).values()) == {"OPEN"}
    assert halted.run("resume", "--yes", "--answer", "Q-001=yes").code == 4

    reported_git(halted, slice(1))
    keep_incoming(halted.file)
    reported_git(halted, slice(1, None))
    monkeypatch.delenv("OPENAI_API_KEY")
    result = halted.run("collect", "--json")

    text = halted.git("show", f"{combined(halted)}:shop.py")
    assert (result.code, DIVIDE.new in text, COPIES.old in text, ROUNDS.new in text) == (0, True, False, False)
    assert [title for title, one in dispositions(result.json).items() if one == "OPEN"] == [ROUNDS.title]
    assert [agent["fixes"] for agent in history_of(halted)["agents"]] == [0, 1, 1, 1]


def test_a_half_done_resolution_is_kept_and_markers_never_reach_the_result(halted):
    reported_git(halted, slice(1))
    halted.file.write_text(half := "# half way\n" + halted.file.read_text())
    assert (halted.run("collect").code, halted.file.read_text()) == (4, half)

    reported_git(halted, slice(None))
    assert "markers still in it" in (
        halted.run("collect").code == 4 and (halted.root / ".audit/current/merge-conflicts.md").read_text()
    )

    keep_incoming(halted.file)
    reported_git(halted, slice(None))
    result = halted.run("collect", "--json")
    assert (result.code, result.json["questions"], result.json["run"]) == (0, [], halted.halt.json["run"])


def test_no_setting_of_git_picks_a_side(shop, endpoint):
    shop.commit({".gitattributes": "shop.py merge=mine\n"})
    for key, value in {"merge.mine.driver": "true", "pull.twohead": "ours", "commit.gpgSign": "true"}.items():
        shop.git("config", key, value)
    script(endpoint, [ROUNDS, DIVIDE])
    assert shop.run("sweep", "--fix", *endpoint.flags()).code == 4


def test_a_collect_that_is_killed_in_the_middle_of_a_merge_goes_on(shop, endpoint, tmp_path):
    script(endpoint, FAULTS)
    shop.run("sweep", "--fix", "--manual")
    for number in range(4):
        shop.run("worker", number, *endpoint.flags())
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
