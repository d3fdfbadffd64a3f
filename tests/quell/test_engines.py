"""Several engines, and the two programs as small stand-ins. tests/tools/real_engines.py runs their real builds."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.fixing import needs_sandbox
from tests.support.quelling import DIVISION, FAULTY, INDEX, reviewer

pytestmark = needs_sandbox

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
LOOK = f"""
import json, os, pathlib, sys
seen = {{path.name: path.read_text() for path in pathlib.Path().iterdir()}}
with open(sys.argv[0] + ".seen", "w") as file:
    json.dump({{"files": seen, "prompt": sys.stdin.read(), "env": dict(os.environ)}}, file)
review = {{"findings": [{DIVISION.report()!r}] * ({DIVISION.wrong!r} in seen["stats.py"])}}
"""
CODEX = f"""{LOOK}
pathlib.Path(sys.argv[sys.argv.index("-o") + 1]).write_text(json.dumps(review))
print(json.dumps({{"type": "turn.completed", "usage": {{"input_tokens": 9000, "output_tokens": 70}}}}))
"""
CLAUDE = f"""{LOOK}
print(json.dumps({{"type": "result", "subtype": "success", "is_error": False, "structured_output": review}}))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a program on a PATH that can hold no other `codex` or `claude`."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("git", "bwrap"):
        (folder / name).symlink_to(shutil.which(name))
    kept = [part for part in os.get_exec_path() if not any(Path(part, name).exists() for name in ("codex", "claude"))]
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder), *kept]))

    def write(name, source):
        (folder / name).write_text(f"#!{sys.executable} -S\n{source}")
        (folder / name).chmod(0o755)
        return folder / f"{name}.seen"

    return write


def test_tri_labels_findings_by_how_many_engines_agree(change, endpoint, quell, install, monkeypatch):
    change.commit(
        {"stats.py": "", "keys.py": f'TOKEN = "{SECRET}"\n', "AGENTS.md": "Be brief.", "CLAUDE.md": "Be brief."}
    )
    change.write(FAULTY)
    monkeypatch.setenv("DEPLOY_TOKEN", "not-for-reviewers")
    logs = [install("codex", CODEX), install("claude", CLAUDE)]
    endpoint.on("reviewer", reviewer(DIVISION, INDEX))

    result = quell("engines=tri")

    assert result.code == 0
    assert [(entry["labels"], len(entry["authors"])) for entry in result.json["findings"]] == [
        (["CONFIRMED"], 3),
        (["CANDIDATE"], 1),
    ]
    for seen in (json.loads(log.read_text()) for log in logs):
        assert seen["files"]["keys.py"] == 'TOKEN = "[SECRET-MASKED]"\n'
        assert {"AGENTS.md", "CLAUDE.md", ".git"}.isdisjoint(seen["files"])
        assert "DEPLOY_TOKEN" not in seen["env"]
        assert DIVISION.right in seen["prompt"]
    assert "codex exec --ephemeral" in change.report("ledger.md")


def test_two_models_that_word_one_fault_differently_make_it_likely(endpoint, quell):
    def review(request):
        title = {"one": DIVISION.title, "two": "An empty list crashes the average"}[request.body["model"]]
        return {"findings": [DIVISION.report(title=title)] * DIVISION.shown(request)}

    endpoint.on("reviewer", review)

    assert [entry["labels"] for entry in quell("--engines", "openai/one+openai/two").json["findings"]] == [["LIKELY"]]
    assert "An empty list crashes the average" in endpoint.of("adjudicator")[0].task


def test_a_missing_program_is_refused_before_anything_is_spent(endpoint, quell, install):
    result = quell("--engines", "openai/one,codex")

    assert (result.code, endpoint.requests) == (2, [])
    assert "codex is not on the PATH" in result.err


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("codex", "import sys; sys.exit('Not logged in')", "codex failed (exit 1): Not logged in"),
        ("codex", "", "it printed nothing"),
        ("claude", 'print(\'{"is_error": true, "result": "Credit is too low"}\')', "Credit is too low"),
        ("claude", 'print(\'{"result": "Looks good to me!"}\')', "no valid report"),
    ],
    ids=["exits", "silent", "error", "prose"],
)
def test_a_program_that_fails_is_never_a_clean_review(endpoint, quell, install, name, source, cause):
    install(name, source)
    endpoint.on("reviewer", {"findings": []})

    result = quell("--engines", f"openai/one+{name}")

    assert (result.code, result.json["status"]) == (3, "incomplete")
    assert cause in result.json["reason"]
