import asyncio

import pytest
from platformdirs import user_cache_path

from nuke_tui.repo.sandbox import why_no_sandbox
from nuke_tui.store.log import EventLog
from nuke_tui.wiring.proving import request_proof
from tests.support.endpoint import finding, verdicts
from tests.support.repos import DIVISION

pytestmark = pytest.mark.skipif(bool(why_no_sandbox()), reason=f"needs the sandbox: {why_no_sandbox()}")

FALSE = finding("stats.py", 10, "return max(values) - min(values)", "The spread of one value is not zero")


def script(body, expected="ZeroDivisionError"):
    text = f"import sys\nfrom stats import mean, spread\ntry:\n    {body}\nexcept {expected} as error:\n"
    return {
        "filename": "proof.py",
        "script": text + "    print('FAULT:', error)\n    sys.exit(1)\nprint('NO FAULT: fine')",
    }


@pytest.fixture
def prove(repo, endpoint):
    def run(*findings):
        endpoint.on("auditor", {"findings": list(findings or [finding(*DIVISION)])})
        return repo.run("audit", "micro", "--prove", "--yes", "--json", *endpoint.flags())

    return run


def test_a_true_finding_is_reproduced_and_a_false_one_goes_back_to_a_skeptic(prove, endpoint, repo):
    scripts = {"F-002": script("mean([])"), "F-003": script("assert spread([1]) == 0", "AssertionError")}
    endpoint.on("prover", lambda request: scripts[request.ids[0]])
    endpoint.on("skeptic", lambda r: verdicts(r, "reject", failed_question=1) if "NO FAULT: fine" in r.task else None)

    result = prove(finding(*DIVISION), FALSE, finding(*DIVISION, title="A dull name", lens="slop"))

    proofs = {
        entry["title"]: (entry["verdict"], (entry["proof"] or {}).get("result")) for entry in result.json["findings"]
    }
    assert list(proofs.values()) == [("confirmed", "reproduced"), ("confirmed", None), ("rejected", "not reproduced")]
    assert "FAULT: division by zero" in repo.report("findings.md")
    endpoint.requests.clear()
    assert (prove().json["findings"][0]["proof"]["result"], endpoint.requests) == ("reproduced", [])


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("import not_there", "another reason"),
        ("print('FAULT: trust me')\nraise SystemExit(1)", "without the cited file"),
        ("print('NO FAULT: trust me')", "without the cited file"),
    ],
)
def test_a_script_that_does_not_test_the_code_proves_nothing(prove, endpoint, text, why):
    endpoint.on("prover", {"filename": "proof.py", "script": text})

    [entry] = prove().json["findings"]

    assert (entry["verdict"], entry["proof"]["result"]) == ("confirmed", "not provable here")
    assert why in entry["proof"]["why"] and why in endpoint.of("prover")[1].last


def test_a_proof_reaches_neither_the_network_nor_home_nor_the_checkout(prove, endpoint, repo, tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    (home / "diary").write_text("private")
    monkeypatch.setenv("XDG_CACHE_HOME", str(user_cache_path()))
    monkeypatch.setenv("HOME", str(home))
    repo.write({".gitignore": "ignored.txt\n", "ignored.txt": "private"})
    attempts = f"""
import os, socket
print("connected:", socket.socket().connect_ex(("127.0.0.1", {endpoint.url.rpartition(":")[2]})) == 0)
print("seen:", os.path.exists("{home}/diary"), os.path.exists("{repo.root}/ignored.txt"))
open("{repo.root}/left-behind", "w").close()
"""
    proof = script("mean([])")
    endpoint.on("prover", proof | {"script": attempts + proof["script"]})

    [entry] = prove().json["findings"]

    assert entry["proof"]["output"].startswith("connected: False\nseen: False False\nFAULT:")
    assert not (repo.root / "left-behind").exists()


def test_proofs_wait_for_approval_before_anything_is_spent(repo, endpoint):
    result = repo.run("audit", "--prove", "--json", *endpoint.flags())

    assert (result.code, result.json["questions"][0]["kind"], endpoint.requests) == (4, "commands", [])


def test_one_finding_of_a_past_run_is_proved_on_request_and_nothing_else_is_repeated(repo, endpoint):
    endpoint.on("auditor", {"findings": [finding(*DIVISION), FALSE]})
    endpoint.on("prover", script("mean([])"))
    repo.run("audit", "micro", *endpoint.flags())
    endpoint.requests.clear()

    async def ask():
        async with await EventLog.open(repo.last_run) as log:
            await request_proof(log, "C-001")

    asyncio.run(ask())
    assert repo.run("resume", "--yes").code == 0

    assert [request.role for request in endpoint.requests] == ["prover"]
    assert [bool(entry["proof"]) for entry in repo.run("show", "--json").json["findings"]] == [True, False]
