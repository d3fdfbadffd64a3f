import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import BashComplete

from nuke_tui.cli import nuke_tui

ROOT = Path(__file__).parents[2]


def offered(*words):
    completer = BashComplete(nuke_tui, {}, "nuke-tui", "_NUKE_TUI_COMPLETE")
    return [item.value for item in completer.get_completions(list(map(str, words[:-1])), words[-1])]


def test_run_names_are_offered_but_not_one_that_a_shell_would_obey(repo):
    repo.write({f".nuke/{name}/run.db": "" for name in ("2027-a", "2027-b", "2026-c", "2027-$(date)")})
    assert offered("-C", repo.root, "export", "2027") == ["2027-b", "2027-a"]


def test_an_audit_offers_its_modes_and_scopes():
    assert (offered("audit", "m"), offered("audit", "full", "br")) == (["micro"], ["branch"])


def test_a_missing_folder_offers_nothing(tmp_path):
    assert offered("-C", tmp_path / "absent", "export", "") == []


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_gets_its_own_script(repo, shell):
    assert f"_NUKE_TUI_COMPLETE={shell}_complete" in repo.run("completion", shell).out


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_a_format(repo, tmp_path):
    program = tmp_path / "nuke-tui"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m nuke_tui "$@"\n')
    program.chmod(0o755)
    typing = 'COMP_WORDS=(nuke-tui export --format s); COMP_CWORD=3; _nuke_tui_completion "$0"; echo "${COMPREPLY[@]}"'
    script = f"{repo.run('completion', 'bash').out}\n{typing}"
    done = subprocess.run(["bash", "-c", script, program], capture_output=True, text=True, cwd=ROOT)
    assert done.stdout == "sarif\n"


@pytest.mark.parametrize("command", ["show", "fix", "resume", "dismiss", "undo", "quell resume"])
def test_every_command_that_takes_a_run_offers_them(repo, command):
    repo.write({".nuke/2027-a/run.db": ""})
    assert offered("-C", repo.root, *command.split(), "") == ["2027-a"]
