import pytest

from tests.audit.scripts import edit, fault, files_in, finds, ledger, module, modules
from tests.support.endpoint import call, error, verdicts


@pytest.fixture
def repo(empty_repo, config):
    config("pack_lines = 20")
    return empty_repo.commit(modules(8, 8))


def read_files(endpoint):
    return set().union(*map(files_in, endpoint.of("auditor")))


def test_unchanged_code_costs_no_call_and_gives_the_same_findings(repo, audit, endpoint):
    late = finds(fault(5))
    endpoint.on("auditor", lambda r: late(r) if r.round == 2 else finds(fault(0), fault(1, severity="low"))(r))
    first, spec = audit(mode="light"), repo.report("fix-spec.md")

    second = audit(mode="light")

    assert (endpoint.requests, second.code, second.json["status"]) == ([], 0, "converged")
    assert ledger(second, "id", "title", "verdict") == ledger(first, "id", "title", "verdict")
    assert (len(first.json["findings"]), second.json["coverage"]) == (3, first.json["coverage"])
    assert repo.report("fix-spec.md").partition("## Phase")[2] == spec.partition("## Phase")[2]
    assert "Reused" in repo.report("plan.md") and "came from earlier runs" in repo.report("report.md")


def test_unchanged_code_keeps_a_status_of_not_converged_until_the_cap_is_raised(audit, endpoint):
    endpoint.on("auditor", finds(fault(0)))
    audit("--rounds", 1)

    assert (audit("--rounds", 1).json["status"], endpoint.requests) == ("not-converged", [])
    assert audit("--rounds", 3).json["status"] == "converged"
    assert {request.round for request in endpoint.of("auditor")} == {2}


def test_after_an_edit_every_round_reads_only_its_pack_and_finds_the_new_fault(repo, audit, endpoint):
    planted = fault(3) | {"sites": [{"path": "pkg0/m3.py", "line": 2, "quote": "return 1 / 0"}]}
    endpoint.on("auditor", finds(fault(0), planted))
    audit(mode="light")
    edit(repo, "return value + 'm3:0'", "return 1 / 0", "pkg0/m3.py")

    result = audit(mode="light")

    assert "pkg0/m3.py" in read_files(endpoint) and len(read_files(endpoint)) <= 2
    assert ledger(result, "id", "labels") == [("F-001", ["persisting"]), ("F-002", ["new"])]
    assert result.json["trail"] == [1, 0, 0]


def test_a_fixed_finding_is_gone_and_comes_back_with_its_code(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0)))
    audit()
    edit(repo, "value + 'm0:0'", "value")

    fixed = audit()
    assert (fixed.json["findings"], [entry["id"] for entry in fixed.json["gone"]]) == ([], ["F-001"])

    repo.git("checkout", ".")
    assert (ledger(audit(), "id", "labels"), endpoint.of("auditor")) == ([("F-001", ["new"])], [])


def test_a_finding_that_a_second_reading_overlooks_is_judged_again_and_not_lost(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0, 1)))
    audit()
    endpoint.on("auditor", None)
    edit(repo, "def m0_f0", "import os\n\n\ndef m0_f0")

    assert ledger(audit(), "id", "line", "labels") == [("F-001", 9, ["persisting"])]
    assert len(endpoint.of("skeptic")) == 1


def test_a_rejection_holds_until_the_code_that_it_cites_changes(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0)))
    endpoint.on("skeptic", lambda request: verdicts(request, "reject", failed_question=1))
    audit()
    endpoint.on("skeptic", None)

    edit(repo, "'m0:5'", "'elsewhere'")
    assert (ledger(audit(), "id"), endpoint.of("skeptic")) == ([("R-001",)], [])
    edit(repo, "def m0_f0(value)", "def m0_f0(value=None)")
    assert ledger(audit(), "id", "verdict") == [("F-001", "confirmed")]


def test_a_dismissal_holds_in_other_words_until_the_cited_code_changes(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0)))
    audit()
    assert repo.run("dismiss", "F-001", "--as", "wontfix", "--why", "By design.").code == 0
    assert "By design." in repo.report("findings.md")

    endpoint.on("auditor", finds(fault(0, title="Quite another wording")))
    reworded = audit("--fresh", "--fail-on", "high")
    assert (reworded.code, ledger(reworded, "disposition")) == (0, [("WONTFIX-RATIFIED",)])
    edit(repo, "def m0_f0(value)", "def m0_f0(value=None)")
    assert ledger(audit(), "disposition") == [("OPEN",)]


def test_a_shared_dismissal_needs_no_memory_and_a_change_cannot_bring_its_own(repo, audit, endpoint):
    repo.git("checkout", "-qb", "work")
    repo.commit({"pkg0/m9.py": module("m9")})
    endpoint.on("auditor", finds(fault(9)))
    audit("branch")
    repo.run("dismiss", "F-001", "--as", "false-positive", "--why", "Guarded.", "--share")
    repo.commit()
    (repo.root / ".nuke" / "memory.db").unlink()

    assert ledger(audit("branch"), "disposition") == [("OPEN",)]
    assert ledger(audit(), "disposition") == [("FALSE-POSITIVE-RATIFIED",)]
    repo.run("dismiss", "F-001", "--reopen", "--share")
    assert "Guarded." not in (repo.root / "nuke-dismissed.toml").read_text()
    assert ledger(audit(), "disposition") == [("OPEN",)]


def test_new_only_fails_on_what_the_previous_audit_did_not_hold(audit, endpoint):
    endpoint.on("auditor", finds(fault(0)))

    assert [audit("--fail-on", "high", "--new-only").code for _ in range(2)] == [1, 0]
    assert audit("--fail-on", "high").code == 1


def test_under_a_diff_new_means_caused_by_the_change_however_often_it_is_audited(repo, audit, endpoint):
    edit(repo, "'m0:5'", "'m0:5' * 2")
    endpoint.on("auditor", finds(fault(0)))
    assert audit("changed", "--fail-on", "high", "--new-only").code == 0

    endpoint.on("auditor", finds(fault(0, 5)))
    assert audit("changed", "--fail-on", "high", "--new-only", "--fresh").code == 1
    assert (audit("changed", "--fail-on", "high", "--new-only").code, endpoint.requests) == (1, [])


def test_a_failed_reading_is_never_remembered_and_the_others_are(audit, endpoint):
    endpoint.on("auditor", lambda request: error(400) if request.agent == "quality-1" else None)
    assert audit().code == 3
    endpoint.on("auditor", None)

    assert (audit().code, [request.agent for request in endpoint.requests]) == (0, ["quality-1"])


def test_a_reading_lapses_when_a_file_that_it_read_by_tool_changes(repo, audit, endpoint):
    repo.commit({"notes.md": "One.\n"})
    endpoint.on("auditor", lambda r: call("read", path="notes.md") if (r.agent, r.turn) == ("quality-1", 0) else None)
    audit("pkg0")
    repo.write({"notes.md": "Two.\n"})

    audit("pkg0")

    assert {request.agent for request in endpoint.of("auditor")} == {"quality-1"}


@pytest.mark.parametrize("change", ["fresh", "instructions", "model", "committed", "damaged"])
def test_everything_is_read_again_when_the_memory_cannot_vouch_for_it(repo, audit, endpoint, change):
    audit("pkg0")
    if change == "instructions":
        repo.write({"AGENTS.md": "Never use plus.\n"})
    elif change == "committed":
        repo.git("add", "-f", ".nuke/memory.db")
    elif change == "damaged":
        repo.write({".nuke/memory.db": "not a database" * 100})
    endpoint.requests.clear()

    flags = endpoint.flags("openai/other" if change == "model" else "openai/scripted")
    result = repo.run("audit", "micro", "pkg0", *flags, *["--fresh"] * (change == "fresh"))

    assert (result.code, read_files(endpoint)) == (0, set(modules(8)))
