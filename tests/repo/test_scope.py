import json
import os

import pytest

from tests.support.repos import STATS, Repo

LAYOUT = {"src/a.py": "a = 1\n", "src/deep/b.py": "b = 1\n", "src/c.js": "c = 1\n", "branch/d.py": "d = 1\n"}


def excluded(plan):
    return {entry["path"]: entry["why"] for entry in plan["excluded"]}


def test_a_repository_without_commits_is_audited(empty_repo, plan):
    repo = empty_repo.write({"stats.py": STATS})
    assert repo.run("audit", "--no-model").code == 0
    assert plan(repo)["files"] == plan(repo, "changed")["files"] == {"stats.py": 10}


def test_a_detached_head_is_audited(repo, plan):
    repo.git("checkout", "-q", "--detach")
    repo.commit({"new.py": "x = 1\n"})
    assert repo.run("audit", "--no-model").code == 0
    assert list(plan(repo, "branch")["files"]) == ["new.py"]


def test_branch_finds_a_default_branch_called_develop(repo, plan):
    repo.git("branch", "-m", "develop")
    repo.git("checkout", "-q", "-b", "work")
    repo.commit({"new.py": "x = 1\n"})
    repo.git("checkout", "-q", "develop")
    repo.commit({"later.py": "y = 1\n"}).git("checkout", "-q", "work")
    assert list(plan(repo, "branch")["files"]) == list(plan(repo, "--base", "develop")["files"]) == ["new.py"]


def test_branch_in_a_shallow_clone_names_the_option_and_the_fetch(repo, tmp_path):
    repo.git("checkout", "-q", "-b", "work")
    repo.commit({"new.py": "x = 1\n"}).git("clone", "-q", "--depth=1", f"file://{repo.root}", tmp_path / "clone")
    result = Repo(tmp_path / "clone", git=False).run("audit", "branch", "--no-model")
    assert result.code == 2
    assert "--base" in result.err and "git fetch --unshallow" in result.err


def test_a_file_that_was_only_touched_is_no_part_of_the_change(repo, plan):
    repo.commit({"logo.png": b"\x89PNG\0", "a\tb.py": "a = 1\n"}).write({"a\tb.py": "a = 2\n"})
    os.utime(repo.root / "logo.png", (1, 1))
    changed = plan(repo, "changed")
    assert (list(changed["files"]), excluded(changed)) == (["a\tb.py"], {})


def test_changed_reviews_a_new_file_a_rename_and_a_deletion(repo, sent):
    repo.commit({"gone.py": "gone = 1\n", "same.py": "same = 1\n"}).git("mv", "stats.py", "moved.py")
    (repo.root / "gone.py").unlink()
    text = sent(repo.write({"new.py": "new = 1\n", "same.py": "same = 1\n"}), "changed")
    assert '"new.py" change="added"' in text
    assert '"moved.py" change="renamed from stats.py"' in text
    assert '"gone.py" change="deleted"' in text
    assert "same = 1" not in text


def test_staged_reads_the_index_and_not_the_later_edit(repo, use_tools, endpoint):
    repo.write({"stats.py": f"{STATS}staged = 1\n"}).git("add", "-A")
    repo.write({"stats.py": f"{STATS}later = 1\n"})
    assert use_tools(repo, [("grep", {"pattern": "^(staged|later) ="})], "staged") == ["stats.py:11: staged = 1"]
    assert "11+|staged = 1" in "".join(request.text for request in endpoint.of("auditor"))


def test_staged_is_refused_during_a_merge_conflict(repo):
    repo.git("checkout", "-q", "-b", "theirs")
    repo.commit({"stats.py": "x = 1\n"}).git("checkout", "-q", "-")
    repo.commit({"stats.py": "x = 2\n"}).git("read-tree", "-m", "HEAD~", "HEAD", "theirs")
    result = repo.run("audit", "plan", "staged")
    assert (result.code, "stats.py has a merge conflict" in result.err) == (2, True)


def test_files_outside_a_sparse_checkout_are_listed_and_are_not_deleted(empty_repo, plan):
    repo = empty_repo.commit(LAYOUT | {"src/deep/e.py": "e = 1\n", "web/f.js": "f = 1\n"})
    repo.git("checkout", "-q", "-b", "work")
    repo.commit({"web/f.js": "f = 2\n"}).git("sparse-checkout", "set", "--no-cone", "/src/a.py")
    repo.write({"src/a.py": "a = 2\n"})

    def seen(*words):
        planned = plan(repo, *words)
        return list(planned["files"]), list(excluded(planned))

    assert seen() == (["src/a.py"], ["branch/", "src/c.js", "src/deep/", "web/"])
    assert (seen("changed"), seen("branch")) == ((["src/a.py"], []), (["src/a.py"], ["web/"]))


def test_of_a_large_changed_file_only_the_touched_symbol_is_read(empty_repo, plan):
    text = "".join(f"def f{n}():\n    return {n}\n\n\n" for n in range(200))
    repo = empty_repo.commit({"big.py": text}).write({"big.py": text.replace("return 100\n", "return -1\n")})
    assert plan(repo, "changed")["files"] == {"big.py": 4}


@pytest.mark.parametrize("word", ["changed", "staged", "branch"])
def test_an_empty_diff_is_nothing_to_audit_and_never_clean(repo, word):
    result = repo.run("audit", word, "--no-model")
    assert result.code == 0
    assert "Nothing to audit" in result.out + result.err
    assert "clean" not in result.out + result.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["stat.py"], "Did you mean stats.py?"),
        (["*.go"], "matches no file"),
        (["../elsewhere"], "outside the repository"),
        (["changed", "staged"], "Choose one"),
        (["staged", "--base", "main"], "--base goes with"),
        (["--base", "nowhere"], "'nowhere' is not in this clone"),
    ],
)
def test_a_bad_scope_is_refused_with_its_cause(repo, words, message):
    result = repo.run("audit", "--no-model", *words)
    assert (result.code, (repo.root / ".nuke").exists()) == (2, False)
    assert message in result.err


@pytest.mark.parametrize(
    ("words", "files"),
    [
        ([], sorted(LAYOUT)),
        (["."], sorted(LAYOUT)),
        (["src/deep/"], ["src/deep/b.py"]),
        (["src/a.py", "./branch"], ["branch/d.py", "src/a.py"]),
        (["src/*.py"], ["src/a.py"]),
        (["src/**/*.py"], ["src/a.py", "src/deep/b.py"]),
        (["*.js"], ["src/c.js"]),
        (["changed", "src"], ["src/a.py"]),
    ],
)
def test_paths_and_globs_choose_the_files(empty_repo, plan, words, files):
    repo = empty_repo.commit(LAYOUT).write({"src/a.py": "a = 2\n", "branch/d.py": "d = 2\n"})
    assert sorted(plan(repo, *words)["files"]) == files


def test_in_a_subfolder_paths_are_relative_to_it_and_no_path_is_everything(empty_repo, plan):
    inside = Repo(empty_repo.commit(LAYOUT).root / "src", git=False)
    assert list(plan(inside, "deep")["files"]) == ["src/deep/b.py"]
    assert list(plan(inside, "../branch")["files"]) == ["branch/d.py"]
    assert (len(plan(inside, ".")["files"]), len(plan(inside)["files"])) == (3, 4)


def test_outside_git_ignore_files_count_and_a_diff_is_refused(tmp_path, plan):
    files = {"a.py": "a = 1\n", ".gitignore": "out/\n", "out/b.py": "b = 1\n", ".env": "A=1\n"}
    folder = Repo(tmp_path / "plain", git=False).write(files)
    assert folder.run("audit", "--no-model").code == 0
    assert sorted(plan(folder)["files"]) == [".gitignore", "a.py"]
    assert "needs git" in folder.run("audit", "changed").err
    assert not (folder.root / ".git").exists()


def test_a_file_larger_than_a_pack_is_read_whole(empty_repo, sent, config):
    config("pack_lines = 50\n")
    lines = [f"value_{n} = {n} * {n}  # a line of some length" for n in range(150)]
    text = sent(empty_repo.commit({"big.py": "\n".join(lines)}))
    assert all(line in text for line in lines)
    assert ' of 150"' in text


def test_what_is_left_out_is_listed_with_its_reason(repo, plan, tmp_path):
    (tmp_path / "outside.py").write_text("outside = 1\n")
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    Repo(repo.root / "sub").commit({"inner.py": "x = 1\n"})
    reasons = {
        "model.bin": ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "LFS pointer"),
        "huge.js": ("a=1;" * 1_250_000, "over 4 MB"),
        "bundle.js": ("a=1;" * 1000, "minified"),
        "blob.dat": (bytes(range(256)) * 4, "binary"),
        "uv.lock": ("x\n", "lock file"),
        "vendor/lib.py": ("x = 1\n", "vendored"),
        "api.go": ("// Code generated by protoc. DO NOT EDIT.\npackage api\n", "generated"),
        ".env": ("A=1\n", "may hold keys"),
        "broken.ipynb": ("{", "not a valid notebook"),
    }
    repo.commit({path: content for path, (content, _) in reasons.items()})
    expected = {path: why for path, (_, why) in reasons.items()} | {"link.py": "link", "sub": "submodule"}
    assert excluded(plan(repo)) == expected
    assert list(plan(repo, "vendor")["files"]) == ["vendor/lib.py"]


def test_a_notebooks_code_is_sent_and_its_outputs_are_not(empty_repo, sent):
    cell = {"cell_type": "code", "source": ["rows = load()\n", "rows"], "outputs": [{"text": "patient-record"}]}
    text = sent(empty_repo.commit({"n.ipynb": json.dumps({"cells": [cell]})}))
    assert "rows = load()" in text and "patient-record" not in text


@pytest.mark.parametrize(
    "content",
    [
        "# café\r\n\r\nprint(totl, 'café')\r\n".encode(),
        "# café\n\nprint(totl, 'café')".encode("utf-8-sig"),
        "# coding: latin-1\n\nprint(totl, 'café')\n".encode("latin-1"),
        "# café\r\n\r\nprint(totl, 'café')\r\n".encode("utf-16"),
        "# \x1b[31m\x01\n\x0c\nprint(totl, 'café')\n".encode(),
    ],
    ids=["crlf", "bom", "latin-1", "utf-16", "controls"],
)
def test_any_encoding_and_any_name_give_the_right_line_and_quote(empty_repo, content):
    repo = empty_repo.commit({"my dir/größe.py": content})
    [found] = repo.run("audit", "my dir", "--no-model", "--json").json["findings"]
    assert (found["path"], found["line"]) == ("my dir/größe.py", 3)
    assert "print(totl, 'café')" in repo.report("findings.md")


def test_a_name_that_is_not_utf8_is_listed_and_crashes_nothing(repo):
    repo.write({os.fsdecode(b"caf\xe9.py"): "x = 1\n"})
    result = repo.run("audit", "--no-model", "--json")
    assert (result.code, list(excluded(result.json["coverage"]).values())) == (0, ["its name is not UTF-8"])


def test_markup_and_escapes_in_paths_and_code_are_shown_as_text(empty_repo):
    repo = empty_repo.commit({"[/bold]/[b \x1b[2J.py": "print(totl, '[/bold]\x1b[31m')\n"})
    result = repo.run("audit", "--no-model")
    shown = result.out + result.err + repo.report("findings.md")
    assert result.code == 0
    assert "[/bold]" in shown and "\x1b" not in shown
