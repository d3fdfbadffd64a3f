"""What reaches the user's files, byte for byte, and what is kept from them."""

import pytest

from nuke_tui.repo.commits import Commits
from nuke_tui.workflows.quell.checkout import differing, move
from nuke_tui.workflows.quell.erasure import taken_back

OLD = b"import os\nimport re\n"
WORK = OLD + b"".join(b"LIMIT_%d = 0\n" % n for n in range(20))


@pytest.mark.parametrize("autocrlf", ["true", "input"])
@pytest.mark.parametrize(
    ("mine", "fixed"),
    [
        (b"a\nb\nc", b"a\nB\nB\nc\nd"),
        (b"a\r\nb\r\nc", b"a\r\nB\r\nB\r\nc\r\nd"),
        (b"a\r\nb\nc", b"a\r\nB\nB\nc\nd"),
    ],
)
def test_line_ends_and_permissions_survive_gits_conversions_both_ways(repo, autocrlf, mine, fixed):
    repo.git("config", "core.autocrlf", autocrlf)
    file, commits = repo.write({"run.sh": mine}).root / "run.sh", Commits(repo.root)
    file.chmod(0o700)
    start = commits.snapshot()
    result = commits.write(start, {"run.sh": b"a\nB\nB\nc\nd"}, "Fix")

    move(commits, start, result)
    assert (file.read_bytes(), differing(commits, result, commits.snapshot(), ["run.sh"])) == (fixed, [])
    move(commits, result, start)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (mine, 0o700)


def test_an_ignored_file_that_a_fixer_made_differs_only_once_it_is_edited(repo):
    commits = Commits(repo.commit({".gitignore": "*.log\n"}).root)
    result = commits.write(commits.head, {"tests/sample.log": b"a\n"}, "Fix")
    move(commits, commits.head, result)

    assert differing(commits, result, commits.snapshot(), ["tests/sample.log"]) == []
    repo.write({"tests/sample.log": "b\n"})
    assert differing(commits, result, commits.snapshot(), ["tests/sample.log"]) == ["tests/sample.log"]


@pytest.mark.parametrize("path", ["old.py", "renamed.py"])
@pytest.mark.parametrize(
    ("mine", "result", "erased"),
    [
        (OLD + b"A = 1\n", None, True),
        (OLD + b"A = 1\n", b"\n", True),
        (OLD + b"A = 1\n", OLD, False),
        (WORK, OLD, True),
        (WORK, OLD + b"pass\n", True),
        (WORK, WORK.replace(b"= 0", b"= 1"), None),
    ],
    ids=["deleted", "emptied", "a slip", "reverted", "stubbed", "rewritten"],
)
def test_removing_the_work_is_told_from_fixing_it(empty_repo, path, mine, result, erased):
    commits = Commits(empty_repo.commit({"old.py": OLD}).root)
    start = commits.write(commits.head, {"old.py": None} | {path: mine}, "Work")
    fixed = commits.write(start, {path: result}, "Fix")

    assert taken_back(commits.root, {path: "old.py"}, commits.head, start, fixed).get(path) is erased
