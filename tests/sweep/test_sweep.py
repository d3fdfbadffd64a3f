import re
import threading

import pytest

from tests.support.endpoint import call, error
from tests.support.fixing import needs_sandbox
from tests.sweep.scripts import (
    COPIES,
    DIVIDE,
    ESCAPE,
    FAULTS,
    README,
    SHOP,
    Fault,
    current,
    dispositions,
    history_of,
    result_of,
    script,
)


def test_a_sweep_without_fix_reports_by_category_and_edits_nothing(shop, endpoint):
    stray = Fault(3, "performance", "The greeting is built anew each time", "shop.py", '"<b>"', "x")
    script(endpoint, [*FAULTS, stray])
    result = shop.run("sweep", "--json", *endpoint.flags())

    document, history = result.json, history_of(shop)
    assert (result.code, document["status"], document["branch"]) == (0, "done", None)
    assert document["coverage"]["read"] == document["coverage"]["lines"] == 16
    assert history["categories"] == {
        "Security": 1,
        "Dependencies": "does not apply: there is no dependency manifest",
        "ToS & Compliance": 0,
        "Code Quality": 1,
        "TypeScript/React": "does not apply: there is no TypeScript or JSX file",
        "Architecture": 0,
        "Performance": 2,
        "Testing": 0,
        "Documentation": 1,
    }
    last = result_of(shop, 3)
    assert (last["status"], [entry["id"] for entry in last["findings"]]) == (
        "completed_local",
        ["agent-3-documentation-001"],
    )
    assert [(e["id"], e["target_category"]) for e in last["cross_category_findings"]] == [
        ("agent-3-xcat-001", "Performance")
    ]
    assert README.title in (shop.root / ".audit/current/publish/issue-documentation.md").read_text()
    assert (endpoint.of("fixer"), shop.git("status", "--porcelain"), shop.git("branch")) == ([], "", "* main\n")


def test_fix_takes_up_a_finding_that_a_sweep_left_open(shop, endpoint):
    script(endpoint, [README])
    swept = shop.run("sweep", "--json", *endpoint.flags()).json
    edit = call("edit", path=README.path, old=README.old, new=README.new)
    endpoint.on("fixer", lambda request: {"summary": "Mended."} if request.turn else edit)
    fixed = shop.run("fix", swept["run"], "F-001", "--json", *endpoint.flags())
    assert README.new in shop.git("show", f"{fixed.json['branch']}:README.md")


def test_every_fix_ends_on_the_combined_branch_and_the_checkout_stays_as_it_was(shop, endpoint):
    script(endpoint, FAULTS)
    shop.write({"shop.py": "unfinished = True\n"})
    result = shop.run("sweep", "--fix", "--json", *endpoint.flags())

    branch, text = result.json["branch"], SHOP
    for fault in (ESCAPE, DIVIDE, COPIES):
        text = text.replace(fault.old, fault.new)
    assert (result.code, shop.git("show", f"{branch}:shop.py")) == (0, text)
    assert re.fullmatch(r"audit/\d{8}", branch)
    assert set(dispositions(result.json).values()) == {"FIXED-VERIFIED"}
    merges = shop.git("log", "--first-parent", "--merges", "--reverse", "--format=%s", branch)
    assert re.findall(r"agent-(\d)", merges) == ["0", "1", "2", "3"]
    assert f"audit(code-quality): {DIVIDE.title}" in shop.git("log", "--format=%s", branch)
    assert (shop.root / "shop.py").read_text() == "unfinished = True\n"
    assert len(shop.git("worktree", "list").splitlines()) == 1
    assert history_of(shop)["totals"]["fixes_applied"] == 4
    assert shop.run("collect", "--json").json == result.json


def test_a_worker_fixes_only_its_own_confident_findings_and_the_worst_of_them_first(shop, endpoint):
    unsure = DIVIDE._replace(confidence="low", severity="critical")
    minor, major = COPIES._replace(worker=1, lens="simplicity"), ESCAPE._replace(worker=1, lens="errors")
    script(endpoint, [unsure, minor, major, README._replace(worker=1, severity="critical")])
    result = shop.run("sweep", "--fix", "--max-fixes", "1", "--json", *endpoint.flags())

    assert [title for title, one in dispositions(result.json).items() if one != "OPEN"] == [major.title]
    assert {request.agent for request in endpoint.of("fixer")} == {"agent-1-code-quality-002-fix1"}
    assert result_of(shop, 1)["findings"][0]["reason_not_fixable"] == "The confidence in its fix is low."


def test_no_more_than_four_calls_are_ever_in_flight(shop, endpoint, config):
    config("pack_lines = 20")
    shop.commit({f"part{n}.py": f"value = {n}\n" * 70 for n in range(4)})
    flying, most, four = set(), [], threading.Event()

    def auditor(request):
        flying.add(request.agent)
        most.append(len(flying))
        if len(flying) == 4:
            four.set()
        four.wait(10)
        flying.remove(request.agent)

    endpoint.on("auditor", auditor)
    assert shop.run("sweep", "--jobs", "16", *endpoint.flags()).code == 0
    assert (max(most), len(most) > 16) == (4, True)


def test_a_failed_worker_is_never_clean_and_only_its_part_is_done_again(shop, endpoint):
    script(endpoint, [DIVIDE, COPIES])
    endpoint.on("*", lambda request: error(400) if request.agent == "agent-2-1" else None)
    result = shop.run("sweep", "--fix", "--json", *endpoint.flags())
    assert (result.code, result.json["coverage"]["read"], result.json["branch"]) == (3, 0, None)
    assert [result_of(shop, n)["status"] for n in range(4)] == ["completed_local"] * 2 + ["failed", "completed_local"]
    refused = shop.run("sweep", *endpoint.flags())
    assert (refused.code, "unfinished" in refused.err) == (2, True)

    endpoint.on("*", None)
    endpoint.requests.clear()
    assert shop.run("worker", "2").code == 0
    assert [request.agent for request in endpoint.of("auditor")] == ["agent-2-1.2"]
    assert history_of(shop)["totals"]["fixes_applied"] == 2


def test_a_second_sweep_on_one_day_gets_a_suffix_and_the_first_is_kept(shop, endpoint):
    shop.run("sweep", *endpoint.flags())
    first = current(shop, "config.json")["name"]
    shop.run("sweep", "--manual")

    assert current(shop, "tasks/agent-0.json")["branch"] == f"audit/agent-0-{first}-2"
    assert (shop.root / ".audit/history" / first / "results/agent-0.json").exists()


@needs_sandbox
def test_a_fix_that_turns_the_gates_red_is_rolled_back_and_recorded(shop, endpoint):
    shop.commit({"nuke.toml": '[[gates]]\ntest = "grep -q cost README.md || { echo cost is gone; false; }"\n'})
    script(endpoint, [README])
    assert (shop.run("sweep", "--fix", *endpoint.flags()).code, endpoint.requests) == (4, [])
    result = shop.run("sweep", "--fix", "--yes", "--json", *endpoint.flags())

    assert (result.code, dispositions(result.json)) == (1, {README.title: "OPEN"})
    assert "cost is gone" in result_of(shop, 3)["fixes_failed"][0]["verification_output"]
    assert (result.json["branch"], shop.git("branch")) == (None, "* main\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sweep"], "none is set"),
        (["sweep", "--max-fixes", "1"], "goes with --fix"),
        (["collect"], "There is no sweep"),
        (["worker"], "Name the worker"),
        (["worker", "1"], "agent-1.json"),
        (["worker", "4"], "not in the range"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(shop, arguments, words):
    result = shop.run(*arguments)
    assert (result.code, words in result.err) == (2, True), result.err


def test_a_committed_audit_folder_is_not_trusted(shop):
    shop.commit({".audit/current/tasks/agent-0.json": "{}"})
    assert "is not trusted" in shop.run("worker", "0").err
