import base64
import codecs
import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from nuke_tui.agents.tools import ToolError
from nuke_tui.domain.checks import Check, Compared, GateResult
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.plan import Gate
from nuke_tui.domain.text import MASK
from nuke_tui.engine.fixing.draft import Draft
from nuke_tui.engine.fixing.exact import replace_exactly
from nuke_tui.engine.fixing.views import masked_diff
from nuke_tui.engine.fixing.weakening import Weakening, or_gone, ways_weakened
from nuke_tui.repo.commits import Commits
from nuke_tui.repo.secrets import Masker
from nuke_tui.repo.worktrees import Worktree
from tests.support.fixing import fingerprint
from tests.support.repos import STATS

TEXT = "# coding: latin-1\n# café, déjà vu\nx = 1\ny = 2"


def draft_of(repo, *owned):
    commits = Commits(repo.root)
    return Draft(commits, commits.head, owned, [Gate(test="sh check.sh")], Masker())


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "codec"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "latin-1")],
)
def test_an_edit_keeps_the_encoding_the_mark_and_the_line_ends(mark, codec, ending):
    def encoded(text):
        return mark + text.replace("\n", ending).encode(codec)

    text = TEXT if codec == "latin-1" else TEXT.partition("\n")[2]
    edited = replace_exactly(encoded(text), "x = 1\ny", "x = 'é'\nz = 3\ny")
    assert edited == encoded(text.replace("x = 1\ny", "x = 'é'\nz = 3\ny"))


lines = st.lists(st.tuples(st.text("ab (.*", max_size=4), st.sampled_from(["\n", "\r\n"])), max_size=4)


@given(lines, lines, st.text("xyz\\1", max_size=5))
def test_an_edit_changes_no_byte_around_it(above, below, word):
    assume(word)
    around = "".join(map("".join, above)) + "{}" + "".join(map("".join, below))
    seen = around.replace("\r\n", "\n")

    assert (
        replace_exactly(around.format("Q").encode(), seen.format("Q"), seen.format(word))
        == around.format(word).encode()
    )


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [("aa", "b", "2 times"), ("c", "d", "not in the file"), ("", "d", "empty"), ("aaa", MASK, "secret")],
)
def test_an_edit_that_is_not_exact_is_refused(old, new, told):
    with pytest.raises(ToolError, match=told):
        replace_exactly(b"aaa\n", old, new)


def test_a_masked_secret_is_kept_or_removed_and_never_overwritten_by_its_mask():
    line, seen = b'key = "real-value"; n = 1\n', f'key = "{MASK}"; n = 1'

    assert replace_exactly(line, seen, seen.replace("n = 1", "n = 2")) == b'key = "real-value"; n = 2\n'
    assert replace_exactly(line, seen, "key = KEY; n = 1") == b"key = KEY; n = 1\n"


def test_paths_that_are_not_the_fixers_are_refused(repo, tmp_path):
    (repo.root / "tests").mkdir()
    (repo.root / "tests/outside").symlink_to(tmp_path)
    repo.commit({"other.py": "x = 1\n"})
    refused = [str(repo.root / "tests/test_a.py"), "../test_a.py", ".git/hooks/test_a.py", "tests/.GIT/config"]
    refused += ["tests/outside/test_a.py", "new.py", "tests/.env", ".nuke/test_a.py", "stats.py", "stats.py/test_a.py"]
    draft = draft_of(repo, "stats.py")
    for path in refused:
        with pytest.raises(ToolError):
            draft.write(path, "x")
    with pytest.raises(ToolError, match="not yours"):
        draft.edit("other.py", "1", "2")
    with pytest.raises(ToolError, match="not in your worktree"):
        draft.edit(str(repo.root / "stats.py"), "total /", "1 /")
    assert draft.commit("nothing") == (None, [])


def test_the_gates_settings_are_closed_and_the_rest_of_a_manifest_is_not(repo):
    files = {"package.json": '{"scripts": {"test": "tap"}, "version": "1"}', "check.sh": "tap", "pytest.ini": "# tap"}
    draft = draft_of(repo.commit(files), *files)
    for path in files:
        with pytest.raises(ToolError, match="own settings"):
            draft.edit(path, "tap", "true")

    assert draft.edit("package.json", '"1"', '"2"') == "Edited package.json."


def test_the_mode_and_the_link_survive_an_edit_through_it(repo):
    (repo.root / "stats.py").chmod(0o755)
    (repo.root / "link.py").symlink_to("stats.py")
    draft = draft_of(repo.commit(), "link.py")
    draft.edit("link.py", "total /", "1 /")
    commit, paths = draft.commit("change")

    assert (paths, Commits(repo.root).modes(commit)) == (["stats.py"], {"link.py": "120000", "stats.py": "100755"})


async def test_a_fixer_reads_its_own_edits(repo):
    draft = draft_of(repo, "stats.py")
    draft.edit("stats.py", "total /", "1 /")
    draft.write("tests/test é.py", "new")

    assert await draft.source.load(["stats.py", "tests/test é.py"]) == ["stats.py", "tests/test é.py"]
    assert "return 1 / len" in draft.source.texts["stats.py"]


OLD = "import a\n\n\ndef test_one():\n    value = a.one()\n    assert value == 1\n"


@pytest.mark.parametrize(
    ("after", "weakened"),
    [
        (None, True),
        (OLD.replace("== 1", ">= 0"), True),
        (OLD.replace("def ", "@pytest.mark.skip\ndef "), True),
        (OLD.replace("    value =", "    return\n    value ="), True),
        (OLD.replace("    assert", "def unused():\n    assert"), True),
        (OLD + "\n\ndef test_one():\n    pass\n", True),
        (OLD + "\n\ndef test_two():\n    assert a.two() == 2\n", False),
        (OLD.replace("import a", "import a, b") + "    assert b.one()\n", False),
        (OLD.replace("def ", "def test_zero():\n    assert a.zero() == 0\n\n\ndef "), False),
    ],
)
def test_weakening_a_test_is_told_from_adding_one(after, weakened):
    assert any(ways_weakened("tests/test_a.py", OLD, after)) == weakened


def test_new_files_that_can_silence_other_tests_are_test_edits():
    assert any(ways_weakened("conftest.py", None, "collect_ignore = ['test_a.py']"))
    assert any(ways_weakened("test/new.js", None, "it.only('passes', () => {})"))


def test_an_edit_to_one_test_file_does_not_hide_that_another_no_longer_runs():
    check = Check(prefix="./", kind="test", command="pytest", code=0)
    result = GateResult(checks=[Compared(check=check, gone=["a.py::test_a", "b.py::test_b"])])
    found = or_gone([Weakening(path="a.py", how="it was deleted")], result)

    assert list(map(str, found)) == ["a.py: it was deleted", "b.py: no longer run: b.py::test_b"]


def test_a_snapshot_holds_uncommitted_work_without_keys_or_dependencies_and_disturbs_nothing(repo):
    commits = Commits(repo.commit({"gone.py": ""}).root)
    assert commits.snapshot() == commits.head
    (repo.root / "gone.py").unlink()
    repo.write({"stats.py": "edited", "new é.py": "", ".env": "KEY=1", "node_modules/a/index.js": ""})
    before, snapshot = fingerprint(repo), commits.snapshot()

    assert (list(commits.modes(snapshot)), commits.read(snapshot, "stats.py")) == (["new é.py", "stats.py"], b"edited")
    assert fingerprint(repo) == before


def test_changes_to_one_file_combine_unless_they_conflict(repo):
    commits = Commits(repo.root)
    pairs = ("Small", "Tiny"), ("max(values)", "top"), ("Small", "Large")
    first, apart, same = (commits.write(commits.head, {"stats.py": STATS.replace(*p).encode()}, "x") for p in pairs)

    assert commits.read(commits.replay(apart, first), "stats.py").decode() == STATS.replace(*pairs[0]).replace(
        *pairs[1]
    )
    assert commits.replay(same, first) is None


def test_no_merge_driver_drops_a_change_that_is_made_again(repo):
    repo.commit({".gitattributes": "* merge=ours\n"}).git("config", "merge.ours.driver", "true")
    commits = Commits(repo.root)
    one, other = (commits.write(commits.head, {"stats.py": text}, "change") for text in (b"one\n", b"other\n"))

    assert commits.replay(one, other) is None


def test_the_users_git_settings_neither_stop_a_commit_nor_suffer_from_it(repo, tmp_path):
    repo.commit({"in/a.py": "", "out/b.py": ""}).git("sparse-checkout", "set", "in")
    settings = {"core.autocrlf": "input", "core.safecrlf": "true", "i18n.commitEncoding": "ISO-8859-1"}
    for key, value in (settings | {"core.splitIndex": "true", "splitIndex.sharedIndexExpire": "now"}).items():
        repo.git("config", key, value)
    repo.write({"elsewhere/new.py": b"a\r\n"}).git("update-index", "--split-index")
    commits = Commits(repo.root)
    commit = commits.write(commits.snapshot(), {"in/a.py": b"a"}, "café")

    assert list(commits.modes(commit)) == ["elsewhere/new.py", "in/a.py", "out/b.py", "stats.py"]
    assert repo.git("log", "-1", "--encoding=UTF-8", "--format=%s", commit) == "café\n"
    Worktree(repo.root, tmp_path / "whole").create(commit)
    (tmp_path / "whole/out/b.py").write_text("edited")
    repo.git("-C", str(tmp_path / "whole"), "add", "out/b.py")
    assert repo.git("status", "--porcelain") == "?? elsewhere/\n"


def test_a_branch_is_never_moved_from_under_a_persons_commits(repo):
    commits = Commits(repo.root)
    ours, theirs = (commits.write(commits.head, {name: b""}, "x") for name in ("ours", "theirs"))
    commits.move_branch("nuke/fix", theirs)
    with pytest.raises(NukeError, match="did not make"):
        commits.move_branch("nuke/fix", ours)


def test_four_worktrees_made_at_once_start_at_the_given_commit(repo, tmp_path):
    repo.git("switch", "-qc", "ahead")
    head = Commits(repo.commit({"ahead.py": ""}).root).head
    trees = [Worktree(repo.root, tmp_path / f"agent-{number}") for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda tree: tree.create(head, f"sweep/{tree.path.name}"), trees))

    assert all((tree.path / "ahead.py").exists() and Commits(tree.path).head == head for tree in trees)
    for tree in trees:
        tree.remove()
    assert len(repo.git("worktree", "list").splitlines()) == 1


async def test_a_diff_that_shows_the_end_of_a_key_is_masked(repo, run_in):
    body = [base64.b64encode(hashlib.sha384(bytes([number])).digest()).decode() for number in range(12)]
    key = "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *body, "-----END RSA PRIVATE" + " KEY-----"])
    text = f'KEY = """{key}"""\nsize = 1\n'
    commits = Commits(repo.commit({"keys.py": text}).root)
    changed = commits.write(commits.head, {"keys.py": text.replace("size = 1", "size = 2").encode()}, "change")
    diff = await masked_diff(await run_in(repo), commits.head, changed)

    assert "-size = 1\n+size = 2\n" in diff
    assert not any(line in diff for line in body)
