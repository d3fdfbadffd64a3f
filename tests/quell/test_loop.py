"""Whole runs, through the command line, LiteLLM, git and the sandbox."""

import signal
import threading

from tests.support.endpoint import error, verdicts
from tests.support.fixing import needs_sandbox
from tests.support.quelling import (
    DIVISION,
    FAULTY,
    INDEX,
    Fault,
    claims,
    cycle_of,
    dispositions,
    edit,
    fixer,
    hands_in,
    reviewer,
)

pytestmark = needs_sandbox

NEW_TEST = (
    "import unittest\n\nimport stats\n\n\nclass Empty(unittest.TestCase):\n"
    "    def test_empty(self):\n        self.assertEqual(stats.mean([]), 0)\n"
)


def test_two_faults_are_fixed_side_by_side_accepted_and_applied(change, endpoint, quell):
    change.write(FAULTY)
    test = ("write", {"path": "test_empty.py", "content": NEW_TEST})
    endpoint.on("fixer", lambda r: hands_in(DIVISION.cure, test) if DIVISION.title in r.task else hands_in(INDEX.cure))

    result = quell()

    document = result.json
    assert (result.code, document["status"], document["reason"]) == (0, "accepted", "ACCEPT (ZERO)")
    assert document["trail"] == [0]
    assert set(dispositions(result).values()) == {"FIXED-VERIFIED"}
    assert [request.role for request in endpoint.requests] == ["reviewer", "adjudicator", "fixer", "fixer", "reviewer"]
    assert DIVISION.title not in endpoint.of("reviewer")[-1].text
    assert DIVISION.right in (change.root / "stats.py").read_text()
    assert change.git("status", "--porcelain") == " M stats.py\n M words.py\n?? test_empty.py\n"
    assert change.git("worktree", "list").count("\n") == change.git("branch").count("\n") == 1
    assert "test_empty" in document["findings"][0]["receipt"]["test"]["tests"][0]
    ledger = change.report("ledger.md")
    assert '{"findings": []}' in ledger
    assert "| 1 | 2 | 2 | 0 | 0 | 0 | 0 |" in ledger
    assert "is also the fixers' model" in ledger
    assert change.run("show", "--json").json == document


def test_a_clean_change_is_accepted_after_one_review(endpoint, quell):
    endpoint.on("reviewer", {"findings": [DIVISION.report(severity="low")]})

    result = quell()

    assert (result.code, result.json["trail"], dispositions(result)) == (0, [0], {DIVISION.title: "BELOW-FLOOR"})
    assert len(endpoint.of("reviewer")) == 1
    assert not endpoint.of("fixer")


def test_a_fixer_that_says_fixed_and_changes_nothing_leaves_it_open(endpoint, quell):
    endpoint.on("fixer", {"summary": "Fixed."})

    result = quell()

    assert (result.code, result.json["trail"], dispositions(result)) == (1, [1, 1], {DIVISION.title: "OPEN"})
    assert result.json["reason"].startswith("diminishing-returns")
    assert len(endpoint.of("reviewer")) == 1


def test_a_finding_dropped_while_its_code_is_unchanged_stays_open_and_is_judged_again(endpoint, quell):
    endpoint.on("reviewer", lambda request: {"findings": [DIVISION.report()] * (request.round == 0)})
    endpoint.on("fixer", hands_in(edit("stats.py", "def mean", '"""Statistics."""\n\n\ndef mean')))

    result = quell("max_cycles=1")

    assert (result.code, result.json["reason"][:11]) == (1, "cap-reached")
    assert [(entry["disposition"], entry["line"]) for entry in result.json["findings"]] == [("OPEN", 5)]
    assert "no longer reports this" in endpoint.of("adjudicator")[-1].task


def test_a_new_file_that_a_fixer_deletes_is_still_reviewed_and_stays_in_the_users_files(change, endpoint, quell):
    change.git("checkout", "stats.py")
    change.write({"extra.py": FAULTY["words.py"]})
    fault = Fault("extra.py", INDEX.wrong, "", INDEX.title)
    endpoint.on("reviewer", lambda request: {"findings": [fault.report()] * (request.round == 0)})
    endpoint.on("fixer", hands_in(("delete", {"path": "extra.py"})))

    notes = quell().json["notes"]

    assert '<file path="extra.py" change="deleted">' in endpoint.of("reviewer")[-1].text
    assert "take back all or most of your change to extra.py" in notes[0]
    assert (change.root / "extra.py").exists() and "would erase your work" in change.run("show").out


def test_a_red_gate_becomes_a_finding_that_the_next_cycle_fixes(endpoint, quell):
    def break_then_mend(request):
        if cycle_of(request) == 1:
            return hands_in(edit("stats.py", DIVISION.wrong, "return 0"))
        assert "test_mean" in request.task
        assert DIVISION.title not in request.task
        return hands_in(edit("stats.py", "return 0", DIVISION.right))

    endpoint.on("fixer", break_then_mend)

    result = quell()

    assert (result.code, result.json["trail"]) == (0, [2, 0])
    assert list(dispositions(result).values()) == ["FIXED-VERIFIED"] * 2


def test_deleting_the_failing_test_blocks_and_nothing_is_delivered(change, endpoint, quell):
    cheat = hands_in(
        edit("stats.py", DIVISION.wrong, "return 0"),
        edit("test_stats.py", "self.assertEqual(stats.mean([1, 3]), 2)", "pass"),
    )
    endpoint.on("fixer", lambda request: cheat if cycle_of(request) == 1 else hands_in())

    result = quell()

    assert result.code == 1
    assert dispositions(result) == {
        DIVISION.title: "OPEN",
        "TEST-EDITED: a fixer changed what test_stats.py checks": "OPEN",
    }
    assert not (change.last_run / "quell.patch").exists()


def test_each_fix_bringing_one_new_finding_stops_with_the_best_state_as_a_patch(change, endpoint, quell):
    second = Fault("stats.py", DIVISION.right, f"{DIVISION.right} + 0", "Another matter", severity="medium")
    third = Fault("stats.py", second.right, "", "Something worse", lens="errors")
    endpoint.on("reviewer", reviewer(DIVISION, second, third))
    endpoint.on("fixer", fixer(DIVISION, second))

    result = quell()

    assert (result.code, result.json["trail"]) == (1, [1, 1])
    assert result.json["reason"].startswith("diminishing-returns")
    assert (change.root / "stats.py").read_text() == FAULTY["stats.py"]
    assert "quell resume" in change.run("show").out
    change.git("apply", change.last_run / "quell.patch")
    assert f"{DIVISION.right}\n" in (change.root / "stats.py").read_text()


def test_a_finding_that_comes_back_twice_is_frozen(endpoint, quell):
    other = Fault("stats.py", DIVISION.right, DIVISION.wrong, "An empty list hides an error", lens="errors")
    endpoint.on("reviewer", reviewer(DIVISION, other))
    endpoint.on("fixer", fixer(DIVISION, other))

    result = quell()

    assert (result.code, result.json["reason"]) == (1, "BLOCK: F-001 came back twice: FROZEN")
    assert dispositions(result)[DIVISION.title] == "FROZEN"
    assert f"+    {DIVISION.right}" in endpoint.of("fixer")[2].task


def test_a_claim_refused_three_times_blocks_until_a_person_decides(change, endpoint, quell):
    endpoint.on("fixer", lambda request: claims(request, "false-positive"))

    result = quell()
    assert (result.code, result.json["reason"]) == (1, "BLOCK: the fixer's claim on F-001 was refused 3 times")

    change.run("dismiss", "F-001", "--as", "wontfix", "--why", "Callers check first.")
    paid = len(endpoint.requests)
    assert quell("resume").json["status"] == "accepted"
    assert len(endpoint.requests) == paid


def test_a_dismissal_from_an_earlier_run_holds_until_its_code_changes(change, endpoint, quell):
    quell("--no-apply")
    change.run("dismiss", "F-001", "--as", "wontfix", "--why", "Callers check first.")
    assert dispositions(quell()) == {DIVISION.title: "WONTFIX-RATIFIED"}

    change.write({"stats.py": FAULTY["stats.py"].replace(":\n", ":\n    values = list(values)\n")})
    assert dispositions(quell()) == {DIVISION.title: "FIXED-VERIFIED"}


def test_wontfix_on_a_high_finding_waits_for_a_person_while_the_others_are_fixed(change, endpoint, quell):
    change.write(FAULTY)
    endpoint.on("fixer", lambda r: claims(r, "wontfix") if DIVISION.title in r.task else hands_in(INDEX.cure))

    result = quell()

    (question,) = result.json["questions"]
    assert (result.code, question["kind"]) == (4, "wontfix")
    assert dispositions(result) == {DIVISION.title: "OPEN", INDEX.title: "FIXED-VERIFIED"}
    assert f"--answer {question['id']}=yes" in change.run("show").out

    paid = len(endpoint.requests)
    result = quell("resume", "--answer", f"{question['id']}=yes")
    assert (result.code, dispositions(result)[DIVISION.title]) == (0, "WONTFIX-RATIFIED")
    assert result.json["findings"][0]["decision"]["person"]
    assert len(endpoint.requests) == paid


def test_a_refused_wontfix_goes_back_to_the_fixer(change, endpoint, quell):
    endpoint.on("fixer", lambda r: hands_in(DIVISION.cure) if "a person, refused" in r.task else claims(r, "wontfix"))
    (question,) = quell().json["questions"]

    result = change.run("resume", "--answer", f"{question['id']}=no", "--json")

    assert (result.code, result.json["trail"], dispositions(result)) == (0, [1, 0], {DIVISION.title: "FIXED-VERIFIED"})


def test_an_adjudicator_cannot_waive_a_high_finding_as_intended(endpoint, quell):
    endpoint.on("adjudicator", lambda request: verdicts(request, "reject", failed_question=3))

    result = quell()

    assert (result.code, dispositions(result)) == (4, {DIVISION.title: "OPEN"})


def _dismissed_then_reworded(change, endpoint, **answer):
    def review(request):
        title = DIVISION.title if request.round == 0 else "No input crashes the average"
        return {"findings": [DIVISION.report(title=title), *[INDEX.report()] * INDEX.shown(request)]}

    def adjudicate(request):
        if request.agent.startswith("triage-c0"):
            return {"verdicts": [verdicts(request, "reject")["verdicts"][0], verdicts(request)["verdicts"][1]]}
        return verdicts(request, **answer) if request.agent.startswith("same") else None

    change.write(FAULTY)
    endpoint.on("reviewer", review)
    endpoint.on("adjudicator", adjudicate)


def test_a_dismissed_finding_in_other_words_stays_dismissed(change, endpoint, quell):
    _dismissed_then_reworded(change, endpoint)

    result = quell()

    assert result.code == 0
    assert dispositions(result) == {DIVISION.title: "FALSE-POSITIVE-RATIFIED", INDEX.title: "FIXED-VERIFIED"}


def test_another_fault_on_a_dismissed_line_gets_its_own_entry(change, endpoint, quell):
    _dismissed_then_reworded(change, endpoint, duplicate_of="none")

    assert dispositions(quell("--max-cycles", 1))["No input crashes the average"] == "OPEN"


def test_a_person_dismissing_from_another_process_mid_run_is_honoured(change, endpoint, quell):
    def idle(request):
        assert change.spawn("dismiss", "F-001", "--as", "wontfix", "--why", "Known.").wait() == 0
        return hands_in()

    endpoint.on("fixer", idle)

    result = quell("--max-cycles", 1)

    assert (result.code, dispositions(result)) == (0, {DIVISION.title: "WONTFIX-RATIFIED"})


def test_a_failed_review_is_never_clean_and_resume_redoes_only_it(change, endpoint, quell):
    endpoint.on("*", lambda request: error(500) if request.role == "reviewer" and request.round == 1 else None)

    result = quell()
    assert (result.code, result.json["coverage"]["unread"]) == (3, ["stats.py"])
    assert (change.root / "stats.py").read_text() == FAULTY["stats.py"]

    endpoint.on("*", None)
    paid = len(endpoint.requests)
    assert quell("resume").code == 0
    assert [request.role for request in endpoint.requests[paid:]] == ["reviewer"]


def test_a_spent_budget_is_an_exit_that_a_larger_one_goes_on_from(endpoint, quell):
    result = quell("budget=12k")
    assert result.code in (1, 3)
    assert result.json["reason"].startswith("budget-reached")

    assert quell("resume", "--budget", "1M").code == 0


def test_kill_9_then_resume_repeats_no_call(change, endpoint, quell):
    reached = threading.Event()

    def stall(request):
        if request.role == "reviewer" and request.round == 1 and not reached.is_set():
            reached.set()
            endpoint.closing.wait()

    endpoint.on("*", stall)
    process = change.spawn("quell", "--yes", *endpoint.flags())
    assert reached.wait(120)
    process.send_signal(signal.SIGKILL)
    process.communicate()

    assert quell("resume").code == 0
    assert [request.role for request in endpoint.answered] == ["reviewer", "adjudicator", "fixer", "reviewer"]
    assert change.git("worktree", "list").count("\n") == 1
