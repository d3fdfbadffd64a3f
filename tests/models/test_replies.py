"""Whatever a model answers, nothing counts as read or judged without a valid report."""

import json

import pytest

from tests.support.endpoint import Reply, call, finding, verdicts
from tests.support.repos import DIVISION
from tests.support.runs import modules

REPORT = json.dumps({"findings": [finding(*DIVISION, fix="Write:\n```python\nif not values: ...\n```")]})
NOTHING = '{"findings": []}'


def script(endpoint, answers):
    """Each of the first seats gives its own answers, turn by turn; the last one is repeated."""

    def auditor(request):
        turns = answers.get(request.agent)
        return turns[min(request.turn, len(turns) - 1)] if turns else None

    endpoint.on("auditor", auditor)


def calls_by(endpoint, agent):
    return [request for request in endpoint.requests if request.agent == agent]


def test_a_cut_off_reply_is_asked_for_again_and_never_half_used(any_audit, endpoint):
    script(
        endpoint,
        {
            "behavioral-1": [Reply(calls=[("submit", REPORT[:150])], cut_off=True), json.loads(REPORT)],
            "security-1": [Reply(calls=[("submit", NOTHING)], cut_off=True), NOTHING],
        },
    )
    result = any_audit()

    assert (result.json["status"], len(result.json["findings"])) == ("converged", 1)
    assert all("cut off" in calls_by(endpoint, agent)[1].last for agent in ("behavioral-1", "security-1"))


def test_an_empty_reply_a_refusal_and_prose_are_sent_back_once_and_then_fail(any_audit, endpoint):
    bad = {"behavioral-1": [Reply()], "security-1": [Reply(text=NOTHING, refused=True)], "quality-1": ["Looks fine."]}
    script(endpoint, bad)
    document = any_audit().json

    assert (document["status"], document["coverage"]["unread"]) == ("incomplete", ["stats.py"])
    assert [len(calls_by(endpoint, agent)) for agent in bad] == [2, 2, 2]
    assert all(seat in document["reason"] for seat in ("behavioral", "security", "quality"))


def test_a_refusal_is_named_as_one(audit, endpoint):
    script(endpoint, {"security-1": [Reply(refused=True)]})
    assert "the model refused" in audit().json["reason"]


def test_a_report_is_found_in_a_fence_after_think_tags_and_among_prose(audit, endpoint, repo):
    script(
        endpoint,
        {
            "behavioral-1": [f"Here it is:\n```json\n{REPORT}\n```\nThat is all."],
            "security-1": [f"<think>Perhaps {NOTHING}, or {{ not.</think>\n{REPORT}"],
            "quality-1": [REPORT],
        },
    )
    result = audit()

    assert (result.code, len(result.json["findings"])) == (0, 1)
    assert result.err.count(": 1 candidate") == 3
    assert not any(request.turn for request in endpoint.requests)


def test_a_wrong_line_is_corrected_and_a_missing_file_is_logged_as_invalid(audit, endpoint, repo):
    findings = [finding("stats.py", 2, DIVISION[2]), finding("ghost.py", 1, "boo()", title="A ghost")]
    script(endpoint, {"behavioral-1": [{"findings": findings}]})
    result = audit()

    assert [(found["path"], found["line"]) for found in result.json["findings"]] == [("stats.py", 6)]
    assert "there is no file ghost.py" in calls_by(endpoint, "behavioral-1")[1].last
    assert "ghost.py" in repo.report("rounds.md")


def test_the_good_finding_is_kept_and_the_invalid_one_is_sent_back(audit, endpoint):
    spread = finding("stats.py", 10, "return max(values) - min(values)", title="An empty list has no spread")
    first = {"findings": [finding(*DIVISION), spread | {"severity": "dire"}]}
    script(endpoint, {"behavioral-1": [first, {"findings": [spread]}]})

    assert sorted(found["line"] for found in audit().json["findings"]) == [6, 10]
    assert "finding 2" in calls_by(endpoint, "behavioral-1")[1].last


def test_submit_without_findings_is_not_an_empty_report(any_audit, endpoint):
    given = {"behavioral-1": "", "security-1": '{"findings": null}', "quality-1": '{"findings": [{"lens": "sl'}
    script(endpoint, {agent: [Reply(calls=[("submit", arguments)])] for agent, arguments in given.items()})
    document = any_audit().json

    assert document["status"] == "incomplete"
    assert all(seat in document["reason"] for seat in ("behavioral", "security", "quality"))


def test_a_report_that_promises_more_and_breaks_off_is_not_whole(audit, endpoint):
    script(endpoint, {"behavioral-1": [{"findings": [finding(*DIVISION)], "more": True}, "Done."]})
    assert audit().code == 3


def test_an_agent_that_repeats_a_call_is_told_to_report_and_then_stopped(audit, endpoint):
    script(endpoint, {"behavioral-1": [Reply(calls=[("read", {"path": "stats.py"})] * 5)]})
    result = audit()

    sent = calls_by(endpoint, "behavioral-1")
    assert (result.code, len(sent)) == (3, 4)
    assert "Call submit now" in sent[-1].last


def test_an_agent_that_never_reports_runs_out_of_steps(audit, endpoint):
    endpoint.on("auditor", lambda r: call("grep", pattern=f"x{r.turn}") if r.agent == "quality-1" else None)
    result = audit()

    assert (result.code, len(calls_by(endpoint, "quality-1"))) == (3, 30)
    assert "nearly out of turns" in calls_by(endpoint, "quality-1")[-1].text


def test_a_match_in_an_enormous_line_is_cut_and_says_so(audit, endpoint, repo):
    repo.commit({"data/table.py": "NEEDLE = [" + "1, " * 30_000 + "]\n"})
    script(endpoint, {"behavioral-1": [call("grep", pattern="NEEDLE", path="data/table.py"), NOTHING]})
    audit("stats.py")

    answer = calls_by(endpoint, "behavioral-1")[1].last
    assert "(cut" in answer and len(answer) < 1000


def test_a_pack_whose_replies_are_cut_off_is_split_until_they_fit(audit, endpoint, repo):
    repo.commit(modules(4, 30))
    endpoint.on("auditor", lambda r: Reply(cut_off=True) if r.text.count("return value") > 100 else None)
    result = audit()

    assert (result.code, result.json["coverage"]["unread"]) == (0, [])
    assert "split" in result.err


@pytest.mark.parametrize("answer", [Reply(text='{"findings": [', cut_off=True), "No."], ids=["cut off", "prose"])
def test_a_model_that_never_reports_is_given_up_after_a_few_calls(audit, endpoint, repo, config, answer):
    config("pack_lines = 100")
    repo.commit(modules(12, 30))
    endpoint.on("auditor", answer)
    result = audit("--jobs", "1")

    assert (result.code, result.json["coverage"]["read"]) == (3, 0)
    assert "in a row failed" in result.json["reason"]
    assert len(endpoint.of("auditor")) <= 20


def test_a_missing_verdict_is_asked_for_again_and_is_no_rejection(audit, endpoint, repo):
    spread = finding("stats.py", 10, "return max(values) - min(values)", title="An empty list has no spread")
    script(endpoint, {"behavioral-1": [{"findings": [finding(*DIVISION), spread]}]})
    endpoint.on("skeptic", lambda request: {"verdicts": verdicts(request)["verdicts"][:1]})
    result = audit()

    assert (result.code, [found["verdict"] for found in result.json["findings"]]) == (3, ["confirmed", "unjudged"])
    assert "C-002" in endpoint.of("skeptic")[1].last
    assert repo.run("resume").code == 0
    assert endpoint.of("skeptic")[-1].ids == ["C-002"]
