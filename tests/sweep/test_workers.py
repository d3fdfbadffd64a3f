import json
import shutil
import threading

import pytest

from tests.support.endpoint import Reply, finding, verdicts
from tests.support.fixing import PROJECT, RIGHT_FIX, needs_sandbox, use_this_python
from tests.support.repos import DIVISION, Repo
from tests.sweep.scripts import (
    DIVIDE,
    ESCAPE,
    FAULTS,
    README,
    Fault,
    combined,
    current,
    dispositions,
    finish,
    history_of,
    result_of,
    script,
)


def clone(repo, name):
    folder = repo.root.parent / name
    repo.git("clone", "-q", "--no-local", ".", str(folder))
    return Repo(folder, git=False)


def work_elsewhere(shop, endpoint, number):
    other = clone(shop, f"clone{number}")
    task = shop.root / f".audit/current/tasks/agent-{number}.json"
    assert other.run("worker", "--task", task, "--yes", *endpoint.flags()).code == 0
    shutil.copytree(other.root / ".audit/current/results", shop.root / ".audit/current/results", dirs_exist_ok=True)


def test_four_workers_in_four_clones_give_the_same_result_as_one_machine(shop, endpoint):
    shop.commit(
        {"run.py": "import subprocess\n\n\ndef run(text):\n    subprocess.run(text, shell=True)\n    return missing\n"}
    )
    twice, stray = (
        ESCAPE._replace(worker=2),
        Fault(0, "tests", "Nothing tests the shop", "shop.py", "def doubled", None),
    )
    false = Fault(3, "tests", "The docstring is untested", "shop.py", "A shop.", "x")
    script(endpoint, [ESCAPE, DIVIDE, README, twice, stray, false])

    def skeptic(request):
        rulings = verdicts(request)
        for ruling in rulings["verdicts"]:
            if false.title in request.task.partition(f"### {ruling['id']}")[2].partition("###")[0]:
                ruling |= {"verdict": "reject", "failed_question": 1}
        return rulings

    endpoint.on("skeptic", skeptic)
    alone = clone(shop, "alone")
    together = alone.run("sweep", "--fix", "--json", *endpoint.flags())
    assert shop.run("sweep", "--fix", "--manual").code == 0
    for number in (3, 1, 0, 2):
        work_elsewhere(shop, endpoint, number)
    endpoint.requests.clear()
    apart = shop.run("collect", "--json")

    def outcome(repo, result):
        fields = ("id", "title", "path", "line", "lens", "severity", "verdict", "disposition", "authors")
        archive = {key: history_of(repo)[key] for key in ("agents", "totals", "categories", "findings")}
        ledger = [[entry[field] for field in fields] for entry in result.json["findings"]]
        tree = repo.git("rev-parse", f"{combined(repo)}^{{tree}}")
        return result.code, result.json["coverage"], result.json["trail"], ledger, archive, tree

    assert outcome(shop, apart) == outcome(alone, together)
    assert history_of(shop)["totals"]["fixes_applied"] == 3
    assert any(entry["by_analyzer"] for entry in apart.json["findings"])
    assert endpoint.requests == []


def test_a_worker_knows_its_number_from_its_worktree(shop, endpoint):
    script(endpoint, FAULTS)
    prepared = shop.run("sweep", "--fix", "--manual")
    assert all(f"nuke-tui worker {number}" in prepared.out for number in range(4))
    assert endpoint.requests == []

    inside = Repo(shop.root / ".audit/worktrees/agent-1", git=False)
    assert inside.run("worker", *endpoint.flags()).code == 0
    assert {request.agent[:7] for request in endpoint.of("auditor") + endpoint.of("fixer")} == {"agent-1"}
    assert DIVIDE.new in (inside.root / "shop.py").read_text()
    assert "has finished" in inside.run("worker", *endpoint.flags()).out


def test_collect_waits_for_every_worker_unless_forced_and_a_late_one_still_counts(shop, endpoint):
    script(endpoint, FAULTS)
    shop.run("sweep", "--fix", "--manual")
    shop.run("worker", "1", *endpoint.flags())
    early = shop.run("collect", "--json")
    assert (early.code, early.json["branch"]) == (3, None)
    assert early.json["reason"] == "agent-0, agent-2, agent-3: not started"

    forced = shop.run("collect", "--force", "--json")
    assert (forced.code, forced.json["coverage"]["read"], dispositions(forced.json)) == (
        3,
        0,
        {DIVIDE.title: "FIXED-VERIFIED"},
    )
    assert history_of(shop)["categories"]["Security"] == "not finished (0 so far)"

    shop.run("worker", "0", *endpoint.flags())
    assert set(dispositions(shop.run("collect", "--json").json).values()) == {"FIXED-VERIFIED"}
    assert ESCAPE.new in shop.git("show", f"{combined(shop)}:shop.py")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"status": "done"}, "cannot be used"),
        ({"sweep_id": "another"}, "agent-3: not started"),
        ({"agent": 2}, "is the result of worker 2"),
        ({"fixes_applied": [{"finding_id": "x", "commit_hash": "1234567"}]}, "copy its agent-3.bundle"),
    ],
)
def test_a_result_that_cannot_be_used_leaves_its_worker_unfinished(shop, fields, words):
    shop.run("sweep", "--fix", "--manual")
    for number in range(4):
        finish(shop, number, **(fields if number == 3 else {}))
    result = shop.run("collect", "--json")
    assert (result.code, words in result.json["reason"]) == (3, True), result.json["reason"]


def test_a_finding_from_another_tool_is_collected_as_unverified_and_its_worktree_work_is_kept(shop):
    shop.run("sweep", "--manual")
    entry = {
        "id": "agent-0-security-001",
        "category": "Security",
        "severity": "high",
        "title": "Leak",
        "file": "shop.py",
        "line": 9,
    }
    for number in range(4):
        finish(shop, number, findings=[entry] if number < 2 else [])
    shop.write({".audit/worktrees/agent-2/notes.txt": "mine"})
    document = shop.run("collect", "--json").json

    assert [(one["id"], one["lens"], one["authors"]) for one in document["findings"]] == [
        ("U-001", "security", ["agent-0", "agent-1"])
    ]
    assert [folder.name for folder in (shop.root / ".audit/worktrees").iterdir()] == ["agent-2"]


def test_a_task_cannot_name_one_of_the_users_branches(shop, endpoint):
    shop.run("sweep", "--fix", "--manual")
    shop.write(
        {".audit/current/tasks/agent-0.json": json.dumps(current(shop, "tasks/agent-0.json") | {"branch": "main"})}
    )
    assert "the branch must be audit/agent-0-" in shop.run("worker", "0", *endpoint.flags()).err


@pytest.mark.parametrize("command", [("sweep", "--fix"), ("worker", "1")], ids=["sweep", "worker"])
def test_after_kill_9_it_goes_on_and_no_finished_call_is_paid_again(shop, endpoint, command):
    script(endpoint, [DIVIDE, ESCAPE._replace(worker=1, lens="errors", severity="low")])
    if command[0] == "worker":
        shop.run("sweep", "--fix", "--manual")
    reached = threading.Event()

    def stall(request):
        if request.agent == "agent-1-code-quality-002-fix1-check":
            reached.set()
            endpoint.closing.wait()

    endpoint.on("*", stall)
    with shop.spawn(*command, *endpoint.flags()) as process:
        assert reached.wait(120)
        process.kill()
    assert result_of(shop, 1)["status"] == "in_progress"
    endpoint.on("*", None)
    endpoint.requests.clear()

    assert shop.run(*(["resume"] if command[0] == "sweep" else command)).code == 0
    assert [request.agent for request in endpoint.requests] == ["agent-1-code-quality-002-fix1-check"]
    assert shop.git("rev-list", "--count", f"main..{result_of(shop, 1)['branch']}") == "2\n"


@needs_sandbox
def test_a_receipt_from_another_clone_shows_its_test_failing_and_then_passing(empty_repo, endpoint, monkeypatch):
    use_this_python(monkeypatch)
    repo, found = empty_repo.commit(PROJECT), finding(*DIVISION, auto_fixable=True, fix_confidence="medium")
    endpoint.on("auditor", {"findings": [found]})
    endpoint.on("fixer", lambda request: {"summary": "Guard it."} if request.turn else Reply(calls=RIGHT_FIX))
    repo.run("sweep", "--fix", "--manual")
    work_elsewhere(repo, endpoint, 1)
    receipt = repo.run("collect", "--force", "--yes", "--json").json["findings"][0]["receipt"]

    assert "test_of_nothing" in receipt["test"]["tests"][0]
    assert "ZeroDivisionError" in receipt["test"]["before"]
    assert history_of(repo)["verification"]["state"] == "green"


def test_an_export_calls_neither_a_prepared_sweep_clean_nor_a_collected_one_unread(shop):
    shop.run("sweep", "--manual")
    assert "sweep: no result" in shop.run("export", "--format", "markdown").out
    for number in range(4):
        finish(shop, number)
    shop.run("collect")
    exported = shop.run("export", "--format", "markdown").out
    assert ("100% read" in exported, "analyzers" in exported.lower()) == (True, False)
