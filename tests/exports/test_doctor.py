import os
import shutil

from tests.support.endpoint import error
from tests.support.repos import STATS, Repo


def checks(result, subject):
    return [check for check in result.json["checks"] if check["subject"] == subject]


def test_a_sound_setup_passes_and_nothing_is_run_written_or_sent(repo, endpoint):
    repo.commit({"nuke.toml": '[[gates]]\ntest = "touch ran"\n'})
    result = repo.run("doctor", *endpoint.flags("anthropic/claude-sonnet-5-5"))
    assert result.code == 0
    subjects = [line.split()[1] for line in result.out.splitlines() if line.startswith(("ok", "warn"))]
    assert subjects == ["git", "settings", "model", "files", "gates", "sandbox"]
    assert repo.git("status", "--porcelain", "--ignored") == ""
    [request] = endpoint.requests
    assert "mean" not in request.text


def test_each_distinct_model_is_tried_once_and_the_broken_one_is_named_with_its_tier(repo, endpoint, config):
    config(f'model = "openai/good"\napi_base = "{endpoint.url}/v1"\n[tiers]\ntop = "openai/bad"\n')
    endpoint.on("probe", lambda request: error(401) if request.body["model"] == "bad" else "OK")
    result = repo.run("doctor", "--json")
    good, bad = checks(result, "model")
    assert (result.code, len(endpoint.requests)) == (1, 2)
    assert good["found"].startswith("openai/good (clerk, worker, session) answers")
    assert bad["result"] == "fail" and "openai/bad (top): HTTP 401" in bad["found"] and "key" in bad["mend"]


def test_no_model_fails_unless_that_was_chosen(repo, config):
    assert repo.run("doctor").code == 1
    config("analyzers_only = true")
    assert repo.run("doctor").code == 0


def test_broken_settings_are_both_reported_and_hide_no_other_check(repo, config):
    config('modle = "x"')
    repo.commit({"nuke.toml": 'model = "x"'})
    result = repo.run("doctor", "--json")
    assert "Did you mean 'model'?" in checks(result, "settings")[0]["found"]
    assert "nuke.toml may not set 'model'" in checks(result, "files")[0]["found"]
    assert result.code == 1 and checks(result, "git") and checks(result, "sandbox")


def test_a_gate_whose_program_is_missing_names_it(repo):
    repo.commit({"nuke.toml": '[[gates]]\ntest = "CI=1 no-such-runner -q"\n'})
    [gate] = checks(repo.run("doctor", "--json"), "gates")
    assert gate["result"] == "warn" and "no-such-runner" in gate["found"]


def test_a_folder_outside_git_is_a_warning(tmp_path):
    folder = Repo(tmp_path / "plain", git=False).write({"stats.py": STATS})
    assert checks(folder.run("doctor", "--json"), "git")[0]["result"] == "warn"


def test_missing_programs_come_with_their_cure(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    result = repo.run("doctor", "--json")
    [git], [sandbox] = checks(result, "git"), checks(result, "sandbox")
    assert git["result"] == "fail" and "Install it" in git["found"]
    assert sandbox["result"] == "warn" and sandbox["mend"]


def test_a_git_that_is_too_old_to_fix_with_is_named(repo, tmp_path, monkeypatch):
    old = tmp_path / "git"
    real = shutil.which("git")
    old.write_text(f'#!/bin/sh\ncase "$*" in *version) echo git version 2.9.5;; *) exec {real} "$@";; esac')
    old.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert checks(repo.run("doctor", "--json"), "git")[0]["mend"] == "Install git 2.33 or later."
