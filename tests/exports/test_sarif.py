import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from jsonschema import Draft4Validator

from nuke_tui.domain.quell.records import Delivery, Quell
from nuke_tui.exports.overview import Overview
from nuke_tui.exports.sarif import sarif
from tests.exports.hostile import NASTY, rendered
from tests.exports.states import all_of, entry, state_of
from tests.support.endpoint import error, finding
from tests.support.repos import DIVISION, STATS

SCHEMA = Draft4Validator(json.loads((Path(__file__).parent / "fixtures/sarif-2.1.0.json").read_bytes()))


def valid(document):
    SCHEMA.validate(document)
    [run] = document["runs"]
    return run


def prints(run):
    return [result["partialFingerprints"]["nukeFinding/v1"] for result in run["results"]]


def test_an_audit_exports_its_finding_at_its_line(repo, audit):
    audit()
    run = valid(repo.run("export", "--format", "sarif").json)
    [result] = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"], result["level"]) == ("stats.py", 6, "error")
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "correctness"
    assert run["invocations"][0]["executionSuccessful"] is True


def test_a_fingerprint_survives_moved_lines_and_other_words(repo, audit):
    audit()
    before = valid(repo.run("export", "--format", "sarif").json)
    repo.commit({"stats.py": "import os\n\n\n" + STATS})
    audit(finding("stats.py", 9, DIVISION[2], title="An empty list raises"))
    after = valid(repo.run("export", "--format", "sarif").json)
    assert after["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"] == 9
    assert prints(after) == prints(before)


def test_twin_findings_have_their_own_fingerprints_and_keep_them_when_one_is_settled():
    twins = [entry(1), entry(2, title="Another fault"), entry(3, ("stats.py", 20, DIVISION[2]))]
    before = prints(valid(sarif(state_of(*twins))))
    assert len(set(before)) == 3
    assert prints(valid(sarif(state_of(entry(1, disposition="FIXED-VERIFIED"), *twins[1:])))) == [
        *before[1:],
        before[0],
    ]


def test_dismissed_findings_are_suppressed_and_rejected_ones_are_left_out():
    kinds = (None, "DEFERRED", "WONTFIX-RATIFIED", "FALSE-POSITIVE-RATIFIED", "FIXED-VERIFIED")
    found = [entry(number, disposition=kind) for number, kind in enumerate(kinds, 1)] + [entry(6, verdict="rejected")]
    results = valid(sarif(state_of(*found)))["results"]
    assert {one["properties"]["id"]: [why["justification"] for why in one["suppressions"]] for one in results} == {
        "F-001": [],
        "F-002": [],
        "F-003": ["WONTFIX-RATIFIED by Ada: It is meant."],
        "F-004": ["FALSE-POSITIVE-RATIFIED by Ada: It is meant."],
        "F-005": [],
    }


@pytest.mark.parametrize(("delivered", "left"), [(None, 1), ("patch", 1), ("undone", 1), ("applied", 0)])
def test_a_fixed_finding_is_a_result_until_its_fix_is_in_the_files(delivered, left):
    state = state_of(entry(disposition="FIXED-VERIFIED"))
    state.part(Quell).delivery = delivered and Delivery(state=delivered)
    assert len(valid(sarif(state))["results"]) == left
    assert Overview(state).headline == ("1 finding with a fix to apply" if left else "no finding stands")


def test_a_run_whose_auditors_failed_is_unsuccessful_and_names_what_is_unread(repo, endpoint):
    endpoint.on("auditor", error(401))
    assert repo.run("audit", "micro", *endpoint.flags()).code == 3
    [invocation] = valid(repo.run("export", "--format", "sarif").json)["invocations"]
    assert (invocation["executionSuccessful"], invocation["exitCode"]) == (False, 3)
    unread = {"level": "error", "message": {"text": "Not read in full: stats.py"}}
    assert unread in invocation["toolExecutionNotifications"]


@pytest.mark.parametrize("status", [None, "interrupted", "waiting", "stopped"])
def test_no_unfinished_run_is_successful(status):
    assert valid(sarif(state_of(status=status)))["invocations"][0]["executionSuccessful"] is False


def test_hostile_text_makes_no_link_placeholder_or_foreign_address():
    result = valid(sarif(all_of(NASTY)))["results"][0]
    assert not re.search(r"(?<!\\)\]\(|(?<!\{)\{0|[\x1b\u202e]", result["message"]["text"])
    assert not {"a", "img", "script", "h1"} & set(rendered(result["message"]["markdown"]).tags)
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert unquote(urlsplit(uri).path) == NASTY
