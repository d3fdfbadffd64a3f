"""A reading that is reused must bring all of its findings, and nothing that has stopped being true."""

import pytest

from tests.audit.scripts import edit, fault, finds, ledger, modules
from tests.support.endpoint import error, finding, verdicts

FILE = "pkg0/m0.py"


@pytest.fixture
def repo(empty_repo, config):
    config("pack_lines = 20")
    return empty_repo.commit(modules(2, 12))


def test_a_revert_brings_back_a_finding_that_an_edit_had_cured_from_afar(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0)))
    audit()
    edit(repo, "'m0:4'", "'guard'")
    endpoint.on("skeptic", lambda request: verdicts(request, "reject", failed_question=1))
    assert ledger(audit(), "verdict") == [("rejected",)]
    endpoint.on("skeptic", None)

    repo.git("checkout", ".")
    assert (ledger(audit(), "id", "verdict"), endpoint.requests) == ([("F-001", "confirmed")], [])


def test_a_revert_brings_back_a_finding_whose_line_was_reworded(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0), finding(FILE, 2, "return 1 / 0", "Fault number 0x0")))
    audit()
    edit(repo, "value + 'm0:0'", "1 / 0")
    audit()

    repo.git("checkout", ".")
    assert (ledger(audit(), "verdict"), endpoint.requests) == ([("confirmed",)], [])


def test_a_fault_of_a_change_survives_its_commit(repo, audit, endpoint):
    repo.git("checkout", "-qb", "work")
    edit(repo, "value + 'm0:0'", "None")
    endpoint.on("auditor", lambda r: {"findings": [fault(0), fault(1, older=False)]})
    words = "--fail-on", "high", "--new-only"
    before = audit("changed", *words)
    repo.commit()

    after = audit("branch", *words)

    assert (ledger(after, "path"), endpoint.requests) == ([(FILE,), ("pkg0/m1.py",)], [])
    assert after.json["reason"] == before.json["reason"] == "2 new findings at --fail-on high"


def test_an_edit_to_one_pack_of_a_long_file_loses_no_finding_of_another(repo, audit, endpoint):
    methods = "".join(f"    def step{n}(self):\n        self.mark = {n}\n        return None\n\n" for n in range(20))
    repo.commit({"long.py": f"class Old:\n{methods}"})
    endpoint.on("auditor", lambda r: {"findings": [finding("long.py", 80, "return None")] * ("mark = 19" in r.text)})
    audit("long.py")
    endpoint.on("auditor", None)

    edit(repo, "class Old:\n", "class New:\n\n\n\n\n", "long.py")

    assert ledger(audit("long.py"), "id", "line", "labels") == [("F-001", 84, ["persisting"])]


def test_findings_and_dismissals_follow_a_renamed_file(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0), fault(0, 1)))
    audit()
    repo.run("dismiss", "F-001", "--as", "wontfix", "--why", "By design.")
    endpoint.on("auditor", None)
    (repo.root / FILE).rename(repo.root / "pkg0/moved.py")

    result = audit("--fail-on", "high", "--new-only")

    assert ledger(result, "path", "disposition") == [("pkg0/moved.py", "OPEN"), ("pkg0/moved.py", "WONTFIX-RATIFIED")]
    assert (result.code, result.json["gone"]) == (0, [])


def test_a_file_is_read_again_when_one_that_it_imports_is_deleted(repo, audit, endpoint):
    repo.commit({"app/user.py": "from pkg0 import m1\nfrom pkg0.m1 import m1_f0\n" + "# Filler.\n" * 60})
    audit()
    repo.git("rm", "-q", "pkg0/m1.py")

    audit()

    assert any("import m1_f0" in request.text for request in endpoint.of("auditor"))


def test_a_duplicate_is_judged_again_when_its_twin_is_fixed(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0), fault(1)))
    twin = {"id": "C-002", "verdict": "reject", "failed_question": 2, "duplicate_of": "C-001", "reason": "The same."}
    endpoint.on("skeptic", lambda request: {"verdicts": [verdicts(request)["verdicts"][0], twin]})
    audit()
    endpoint.on("skeptic", None)
    edit(repo, "value + 'm0:0'", "value")

    result = audit()

    assert ledger(result, "id", "path") == [("F-002", "pkg0/m1.py")]
    assert [entry["id"] for entry in result.json["gone"]] == ["F-001"]


def test_a_dismissal_leaves_another_fault_of_its_line_open(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0), fault(0, title="Something quite different")))
    audit()
    repo.run("dismiss", "F-001", "--as", "wontfix", "--why", "By design.")

    assert ledger(audit(), "id", "disposition") == [("F-001", "WONTFIX-RATIFIED"), ("F-002", "OPEN")]


def test_an_incomplete_audit_does_not_make_a_finding_old(audit, endpoint):
    endpoint.on("auditor", finds(fault(0)))
    endpoint.on("skeptic", error(400))
    assert audit("--fail-on", "high", "--new-only").code == 3
    endpoint.on("skeptic", None)

    assert audit("--fail-on", "high", "--new-only").code == 1


def test_an_analyzers_finding_goes_when_the_analyzer_stops_reporting_it(repo, audit):
    repo.commit({"a.py": "import b\n\nprint(b)\n", "b.py": "import a\n\nprint(a)\n"})
    assert len(audit().json["findings"]) == 1
    repo.write({"b.py": "print(1)\n"})

    assert audit().json["findings"] == []


def test_a_dismissal_of_a_secret_lapses_when_only_the_value_changes(repo):
    one, other = ("ghp_" + tail * 3 for tail in ("a8Kq2Lm9Xw4Z", "7Tn3Vb6Rc1Yd"))
    repo.commit({"keys.py": f'TOKEN = "{one}"\n'})
    repo.run("audit", "--no-model")
    assert repo.run("dismiss", "U-001", "--as", "false-positive", "--why", "A dummy.").code == 0
    gate = "audit", "--no-model", "--fail-on", "medium"
    assert repo.run(*gate).code == 0

    edit(repo, one, other, "keys.py")

    assert repo.run(*gate).code == 1


def test_deleting_a_file_does_not_make_its_faults_the_changes(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0)))
    audit()
    endpoint.on("auditor", None)
    repo.git("rm", "-q", FILE)

    result = audit("changed", "--fail-on", "high", "--new-only")

    assert (result.code, result.json["findings"]) == (0, [])


def test_a_minor_finding_that_turns_serious_is_new(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0, severity="low")))
    audit()
    endpoint.on("auditor", finds(fault(0)))
    edit(repo, "'m0:4'", "'now it matters'")

    assert audit("--fail-on", "high", "--new-only").code == 1


def test_a_finding_keeps_its_id_through_an_audit_that_could_not_judge_it(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0), fault(1)))
    audit()
    edit(repo, "'m0:4'", "'other'")
    endpoint.on("skeptic", error(400))
    audit()
    endpoint.on("skeptic", None)

    assert ledger(audit(), "id", "path") == [("F-001", FILE), ("F-002", "pkg0/m1.py")]


def test_a_diff_that_has_moved_on_neither_shows_nor_buries_the_faults_of_other_files(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0)))
    edit(repo, "'m0:4'", "'one change'")
    audit("changed")
    repo.git("checkout", ".")
    edit(repo, "'m1:4'", "'another'", "pkg0/m1.py")

    result = audit("changed").json

    assert (result["findings"], result["gone"]) == ([], [])


def test_a_rejected_finding_that_is_confirmed_after_all_is_new_also_on_resume(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0)))
    endpoint.on("skeptic", lambda request: verdicts(request, "reject", failed_question=1))
    audit()
    edit(repo, "def m0_f0(value)", "def m0_f0(value=None)")
    endpoint.on("skeptic", error(400))
    audit("--fail-on", "high", "--new-only")
    endpoint.on("skeptic", None)

    assert repo.run("resume").code == 1


def test_a_dismissal_follows_a_rename_that_git_has_not_been_told_of(repo, audit, endpoint):
    endpoint.on("auditor", finds(fault(0)))
    audit()
    repo.run("dismiss", "F-001", "--as", "wontfix", "--why", "By design.")
    endpoint.on("auditor", None)
    (repo.root / FILE).rename(repo.root / "pkg0/moved.py")

    assert ledger(audit("changed"), "path", "disposition") == [("pkg0/moved.py", "WONTFIX-RATIFIED")]
