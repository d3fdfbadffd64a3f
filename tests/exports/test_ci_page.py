"""The workflow in docs/ci.md, as it is printed there."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
WORKFLOW, MORE_STEPS = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)
STEPS = {step.get("name"): step for step in yaml.safe_load(WORKFLOW)["jobs"]["audit"]["steps"]}
SECRET = 'token = "ghp_' + 'Zq81LmXw27TbK3y9Zq81LmXw27TbK3y9Ab12"\n'
# It answers a listing with comments.json through the real filter, and logs each write with its body.
GH = """#!/bin/bash
if [ "$2" = --paginate ]; then exec jq -r "$5" "$RUNNER_TEMP/comments.json"; fi
body="${*: -1}"
{ echo "${*:3:$#-4}"; cat "${body#body=@}"; } > "$RUNNER_TEMP/posted"
"""


@pytest.fixture
def step(repo, tmp_path):
    programs = {"gh": GH, "nuke-tui": f'#!/bin/sh\nexec "{sys.executable}" -P -m nuke_tui "$@"\n'}
    for name, text in programs.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    runner = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTIONS": "true",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }

    def run(name, **env):
        command = ["bash", "-e", "-c", STEPS[name]["run"]]
        return subprocess.run(command, cwd=repo.root, env=os.environ | runner | env, capture_output=True, text=True)

    return run


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflow_is_valid():
    done = subprocess.run(["actionlint", "-"], input=WORKFLOW + MORE_STEPS, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_forks_change_gets_the_analyzers_and_no_model(repo, endpoint, step):
    repo.git("checkout", "-q", "-b", "change")
    repo.commit({"leak.py": SECRET})
    done = step("Audit", TRUSTED="false", BASE="main", NUKE_MODEL="openai/scripted", NUKE_API_BASE=endpoint.url)
    assert (done.returncode, endpoint.requests) == (1, [])
    assert "leak.py:1" in done.stdout


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
@pytest.mark.parametrize(
    ("author", "request_"), [("a-stranger", "issues/7/comments"), ("github-actions[bot]", "-X PATCH issues/comments/5")]
)
def test_only_our_own_comment_is_edited(repo, step, tmp_path, author, request_):
    repo.run("audit", "--no-model")
    body = repo.run("export", "--format", "markdown").out
    (tmp_path / "comments.json").write_text(json.dumps([{"id": 5, "user": {"login": author}, "body": body}]))
    assert step("Comment", ISSUES="issues", NUMBER="7").returncode == 0
    assert (tmp_path / "posted").read_text() == f"{request_}\n{body}"
