import sqlite3

import pytest

from tests.audit.scripts import fault, ledger, modules, reports
from tests.support.endpoint import verdicts


@pytest.fixture
def audit(empty_repo, endpoint):
    empty_repo.commit(modules(12, 5))
    return lambda *words: empty_repo.run("audit", "micro", "--json", *words, *endpoint.flags())


def first_round(*findings):
    return lambda request: {"findings": list(findings)} if request.round == 1 and not request.outline else None


def test_batches_hold_twenty_candidates_or_eight_files_and_are_logged_before_any_is_sent(audit, endpoint, empty_repo):
    crowded = [fault(file, function) for file in range(5) for function in range(5)]
    endpoint.on("auditor", reports({1: crowded + [fault(file) for file in range(5, 12)]}))
    logged = []

    def skeptic(_):
        with sqlite3.connect(empty_repo.last_run / "run.db") as db:
            logged.append(db.execute("SELECT count(*) FROM events WHERE kind = 'BatchesPlanned'").fetchone()[0])

    endpoint.on("skeptic", skeptic)
    result = audit()

    batches = sorted(request.ids for request in endpoint.of("skeptic"))
    assert [name for batch in batches for name in batch] == [f"C-{n:03d}" for n in range(1, 33)]
    assert (list(map(len, batches)), logged, result.json["trail"]) == ([20, 12], [1, 1], [32, 0])


def test_one_fault_from_four_seats_is_one_entry_and_two_on_one_line_stay_two(audit, endpoint):
    endpoint.on("auditor", first_round(fault(0, title="No check for None"), fault(0, title="No check for bytes")))

    result = audit()

    assert [len(entry["authors"]) for entry in result.json["findings"]] == [4, 4]
    assert [request.ids for request in endpoint.of("skeptic")] == [["C-001", "C-002"]]


def test_the_skeptics_severity_binds_and_minor_findings_leave_a_round_dry(audit, endpoint):
    endpoint.on("auditor", first_round(fault(0), fault(1, severity="info")))
    endpoint.on("skeptic", lambda request: verdicts(request, severity="low"))

    result = audit("--fail-on", "medium")

    assert ledger(result, "id", "severity", "verdict") == [
        ("F-001", "low", "confirmed"),
        ("U-001", "info", "unverified"),
    ]
    assert (result.code, result.json["trail"]) == (0, [0])


def test_two_unsure_skeptics_leave_an_unverified_entry_that_counts_for_fail_on(audit, endpoint):
    endpoint.on("auditor", first_round(fault(0)))
    endpoint.on("skeptic", lambda request: verdicts(request, "unsure", severity="low"))

    result = audit("--fail-on", "high")

    assert (ledger(result, "id", "severity"), result.code) == ([("U-001", "high")], 1)
    assert len({request.agent for request in endpoint.of("skeptic")}) == 2


def test_a_rejected_fault_is_in_the_digest_and_is_not_judged_twice(audit, endpoint):
    endpoint.on("auditor", lambda request: None if request.outline else {"findings": [fault(0), fault(0, 1)]})
    no = {"id": "C-001", "verdict": "reject", "failed_question": 3, "reason": "Meant."}
    endpoint.on("skeptic", {"verdicts": [no, {"id": "C-002", "verdict": "confirm", "reason": "So it is."}]})

    result = audit()

    later = next(request for request in endpoint.of("auditor") if request.round == 2)
    assert "R-001 · high · correctness · pkg0/m0.py:2 — Fault number 0x0" in later.task
    assert (ledger(result, "id"), len(endpoint.of("skeptic"))) == ([("F-001",), ("R-001",)], 1)


def test_a_duplicate_gives_its_sites_to_the_entry_that_stays(audit, endpoint):
    endpoint.on("auditor", first_round(fault(0), fault(1)))
    twin = {"id": "C-002", "verdict": "reject", "failed_question": 2, "duplicate_of": "C-001", "reason": "One cause."}
    endpoint.on("skeptic", {"verdicts": [{"id": "C-001", "verdict": "confirm", "reason": "Real."}, twin]})

    kept = audit().json["findings"][0]

    assert [site["path"] for site in kept["sites"]] == ["pkg0/m0.py", "pkg0/m1.py"]


def test_reports_rejected_as_duplicates_of_each_other_do_not_vanish(audit, endpoint):
    endpoint.on("auditor", first_round(fault(0), fault(1)))
    circle = [
        {"id": one, "verdict": "reject", "failed_question": 2, "duplicate_of": other, "reason": "The same."}
        for one, other in (("C-001", "C-002"), ("C-002", "C-001"))
    ]
    endpoint.on("skeptic", lambda request: None if "second" in request.agent else {"verdicts": circle})

    assert ledger(audit(), "id") == [("F-001",), ("R-001",)]


def test_a_high_claim_does_not_vanish_into_a_minor_entry_or_into_none(audit, endpoint):
    endpoint.on("auditor", first_round(fault(0, severity="low"), fault(1), fault(2), fault(3, severity="medium")))
    twins = {"C-002": "U-001", "C-003": "F-099", "C-004": "U-001"}
    no = {"verdict": "reject", "failed_question": 2, "reason": "Known."}
    endpoint.on("skeptic", {"verdicts": [no | {"id": one, "duplicate_of": other} for one, other in twins.items()]})

    result = audit("--fail-on", "high")

    assert ledger(result, "id", "severity") == [
        ("R-001", "medium"),
        ("U-001", "low"),
        ("U-002", "high"),
        ("U-003", "high"),
    ]
    assert result.code == 1


def test_a_serious_report_of_an_unverified_minor_entry_is_judged(audit, endpoint):
    first = [fault(0, severity="low"), fault(0, 1)]
    endpoint.on("auditor", lambda request: {"findings": {1: first, 2: [fault(0)]}.get(request.round, [])})

    result = audit()

    assert (ledger(result, "id", "severity"), result.json["trail"]) == (
        [("F-001", "high"), ("F-002", "high")],
        [1, 1, 0],
    )


def test_the_report_opens_with_the_worst_and_scores_each_lens(audit, endpoint, empty_repo):
    habit = [fault(file, 1, "A bare name", severity="medium", lens="slop") for file in range(12)]
    endpoint.on("auditor", reports({1: [*habit, fault(9, severity="critical", lens="security")]}))

    audit()

    report = empty_repo.report("report.md")
    rows = [row for row in report.splitlines() if row.startswith("| F-")]
    assert ["critical" in rows[0], "and 9 more" in rows[1], len(rows)] == [True, True, 2]
    assert all(row in report for row in ("| security | 1/5 | 1 |", "| slop | 2/5 | 12 |", "| errors | 5/5 | 0 |"))
    assert "| tests | no test file in scope | 0 | – |" in report


def test_reports_name_a_file_once_and_keep_the_words_of_every_minor_report(audit, endpoint, empty_repo):
    wide = fault(0) | {"sites": fault(0)["sites"] + fault(0, 2)["sites"]}
    said = {"quality": "The message names the wrong field", "security": "The wrong field is named in this error"}

    def auditor(request):
        minor = [fault(1, title=said[request.seat], severity="low")] if request.seat in said else []
        return first_round(wide, *minor)(request)

    endpoint.on("auditor", auditor)
    audit()

    assert "| `pkg0/m0.py:2, 10` |" in empty_repo.report("report.md")
    assert "| U-001, U-002 | low, unverified | `pkg0/m1.py:2` |" in empty_repo.report("report.md")
    for text in map(empty_repo.report, ("findings.md", "fix-spec.md")):
        assert f"\n  - **U-002** (correctness) {said['security']}" in text
        assert said["quality"] in text


def task(name, path, text):
    accept = [{"kind": "absent", "path": path, "text": text}]
    return {"findings": [name], "title": "Mend it", "files": [path], "change": f"Remove {text}.", "accept": accept}


def test_the_spec_maps_every_finding_and_orders_its_phases(audit, endpoint, empty_repo):
    found = [fault(0), fault(1, lens="hygiene"), fault(2, lens="structure"), fault(2, 1, severity="low", lens="slop")]
    endpoint.on("auditor", reports({1: found}))
    vacuous, good = task("F-001", "pkg0/m0.py", "never there"), task("F-001", "pkg0/m0.py", "'m0:0'")
    endpoint.on("architect", lambda request: {"tasks": [good if request.turn else vacuous]})

    audit()

    spec = empty_repo.report("fix-spec.md")
    assert "already holds" in endpoint.of("architect")[1].last
    assert [line for line in spec.splitlines() if line.startswith("## Phase")] == [
        "## Phase 1: Structural moves and renames",
        "## Phase 2: Local fixes",
        "## Phase 3: Docs and clean-up",
    ]
    for row in ("Remove 'm0:0'.", "| F-003 | T-001 |", "| F-001 | T-002 |", "| F-002 | T-003 |", "| U-001 | Phase 1 |"):
        assert row in spec


def test_a_reviewer_who_never_passes_the_spec_gets_three_cycles(audit, endpoint, empty_repo):
    endpoint.on("auditor", reports({1: [fault(0)]}))
    endpoint.on("architect", lambda r: {"tasks": [task("F-001", "pkg0/m0.py", "'m0:0'") | {"change": r.agent}]})
    endpoint.on("spec-reviewer", {"problems": ["T-001 is vague.", "No test is named."]})

    audit()

    assert [len(endpoint.of(role)) for role in ("architect", "spec-reviewer")] == [3, 3]
    assert "T-001 is vague." in endpoint.of("architect")[1].task
    spec = empty_repo.report("fix-spec.md")
    order = ["2 problems left after 3 cycles", "#### T-001", "objects:** T-001 is vague.", "- No test is named."]
    assert sorted(order, key=spec.index) == order
