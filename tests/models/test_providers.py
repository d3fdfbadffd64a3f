"""A provider's faults are ridden out, or end in an incomplete run that names them."""

import json
import os
import signal
from collections import Counter

import pytest

from nuke_tui.agents.gateway import gateway
from tests.support.endpoint import Reply, agreeable, call, error, finding
from tests.support.repos import DIVISION
from tests.support.runs import modules


def tries(endpoint):
    return Counter(request.agent for request in endpoint.requests)


def at_first(endpoint, faults):
    """Each named agent's first request meets its fault."""
    endpoint.on("*", lambda r: faults.get(r.agent) if tries(endpoint)[r.agent] == 1 else None)


def test_resume_redoes_only_the_auditor_that_failed(audit, endpoint, repo, model):
    endpoint.on("auditor", lambda request: error(500) if request.agent == "security-1" else None)
    result = audit(model=model)
    assert (result.code, result.json["coverage"]["unread"]) == (3, ["stats.py"])
    assert "security" in result.json["reason"] and "HTTP 500" in result.json["reason"]

    endpoint.on("auditor", None)
    endpoint.requests.clear()
    assert repo.run("resume").code == 0
    assert tries(endpoint) == {"security-1": 1}


def test_resume_redoes_only_the_skeptic_that_failed(audit, endpoint, repo):
    endpoint.on("auditor", lambda r: {"findings": [finding(*DIVISION)]} if r.agent == "behavioral-1" else None)
    endpoint.on("skeptic", error(503))
    result = audit()
    assert (result.code, result.json["findings"][0]["verdict"]) == (3, "unjudged")
    assert "C-001" in result.json["reason"]

    endpoint.on("skeptic", None)
    endpoint.requests.clear()
    assert repo.run("resume", "--json").json["findings"][0]["verdict"] == "confirmed"
    assert endpoint.requests[0].role == "skeptic"
    assert all(request.round > 1 for request in endpoint.of("auditor"))


def test_a_conversation_goes_on_from_its_last_finished_call(audit, endpoint, repo):
    turns = [call("read", path="stats.py"), error(500)]
    endpoint.on("auditor", lambda request: turns[request.turn] if request.agent == "quality-1" else None)
    assert audit().code == 3

    turns[1] = None
    endpoint.requests.clear()
    assert repo.run("resume").code == 0
    assert [(request.agent, request.turn) for request in endpoint.requests] == [("quality-1", 1)]


def test_a_provider_that_is_down_is_given_up_after_a_few_calls(audit, endpoint, repo, config):
    config("pack_lines = 100")
    repo.commit(modules(12, 30))
    endpoint.on("*", error(500, "the database is on fire"))
    result = audit()

    assert (result.code, result.json["coverage"]["read"]) == (3, 0)
    assert "the database is on fire" in result.json["reason"]
    assert len(endpoint.requests) <= 32


def test_one_pack_that_the_provider_refuses_does_not_stop_the_others(audit, endpoint, repo, config):
    config("pack_lines = 100")
    repo.commit(modules(3, 30))
    endpoint.on("auditor", lambda r: error(400, "content policy") if r.agent.endswith("-1") else None)
    document = audit("--jobs", 1).json

    assert 0 < document["coverage"]["read"] < document["coverage"]["lines"]
    assert "in a row" not in document["reason"]


@pytest.mark.parametrize(
    ("model", "status", "message"),
    [
        ("openai/scripted", 401, "Incorrect API key provided"),
        ("openai/scripted", 429, "You exceeded your current quota, please check your plan and billing details."),
        ("anthropic/claude-sonnet-5-5", 404, "The model does not exist"),
        ("anthropic/claude-sonnet-5-5", 400, "Your credit balance is too low to access the API."),
    ],
)
def test_a_bad_key_an_unknown_model_or_a_spent_quota_stops_at_once(audit, endpoint, repo, model, status, message):
    endpoint.on("*", error(status, message))
    result = audit(model=model)

    assert result.code == 3
    assert message in result.json["reason"]
    assert len(endpoint.requests) <= 3 and not endpoint.of("auditor")


def test_a_run_that_a_bad_key_stopped_is_resumed(audit, endpoint, repo):
    endpoint.on("*", error(401))
    audit()
    endpoint.on("*", None)
    assert repo.run("resume").code == 0


def test_a_rate_limit_is_waited_out_visibly(audit, endpoint, model):
    at_first(endpoint, {"scout": error(429, "Slow down", Retry_After=0.6)})
    result = audit(model=model)

    assert result.code == 0
    assert "scout: rate limited, again in 1 s" in result.err


def test_a_wait_of_hours_stops_the_run(audit, endpoint):
    endpoint.on("*", error(429, "Daily limit", Retry_After=40_000))
    result = audit()
    assert (result.code, len(endpoint.of("auditor"))) == (3, 0)


def test_a_broken_off_reply_a_garbage_body_and_an_overload_are_retried(any_audit, endpoint):
    faults = {
        "behavioral-1": Reply(text='{"findings": []}', calls=[("submit", {"findings": []})], hang_up=True),
        "security-1": Reply(raw=b"<html>Sign in to the guest network</html>"),
        "structural-1": Reply(raw=b"{}"),
        "quality-1": error(529, "Overloaded"),
    }
    at_first(endpoint, faults)

    assert any_audit().json["status"] == "converged"
    assert [tries(endpoint)[agent] for agent in faults] == [2, 2, 2, 2]


def test_a_reply_that_stalls_or_never_ends_is_timed_out_and_retried(audit, endpoint, config):
    config("timeout = 1.5")

    def auditor(request):
        if tries(endpoint)[request.agent] == 1 and request.agent == "quality-1":
            endpoint.closing.wait()
        if tries(endpoint)[request.agent] == 1 and request.agent == "behavioral-1":
            return Reply(text="Let me think about this.", midway=endpoint.closing.wait)
        return None

    endpoint.on("auditor", auditor)
    result = audit(model="anthropic/claude-sonnet-5-5")

    assert result.code == 0
    assert all(f"{agent}: no whole reply within 1.5 s" in result.err for agent in ("quality-1", "behavioral-1"))


def test_the_death_of_the_model_process_costs_one_retry(audit, endpoint):
    def scout(_):
        if tries(endpoint)["scout"] == 1:
            os.kill(gateway().pid, signal.SIGKILL)

    endpoint.on("scout", scout)
    result = audit()

    assert result.code == 0
    assert "the model process ended" in result.err


def read_everything(endpoint, files):
    seen = "".join(request.text for request in endpoint.answered if request.seat == "behavioral")
    return all(line in seen for text in files.values() for line in text.splitlines())


def test_a_window_of_8k_gives_smaller_packs_and_room_for_tools(endpoint, repo, config):
    config(f'[models.small]\nmodel = "openai/scripted"\napi_base = "{endpoint.url}/v1"\nwindow = 8192')
    repo.commit(files := modules(3, 60))
    endpoint.on(
        "auditor", lambda r: call("read", path=f"part{r.turn}.py") if r.agent == "quality-1" and r.turn < 3 else None
    )
    result = repo.run("audit", "micro", "--model", "small")

    assert result.code == 0 and read_everything(endpoint, files)
    assert "split" not in result.err
    assert max(len(json.dumps(r.body)) // 4 + r.body["max_tokens"] for r in endpoint.requests) <= 8192


@pytest.mark.parametrize(
    ("model", "status", "message"),
    [
        ("openai/scripted", 400, "This model's maximum context length is 8192 tokens."),
        ("anthropic/claude-sonnet-5-5", 400, "prompt is too long: 9000 tokens > 8192 maximum"),
        ("openai/scripted", 429, "Request too large on tokens per min (TPM): Limit 8192."),
    ],
)
def test_an_overflow_error_splits_the_pack_and_every_line_is_read(audit, endpoint, repo, model, status, message):
    repo.commit(files := modules(4, 100))
    endpoint.on(
        "*", lambda r: error(status, message) if len(json.dumps(r.body)) // 4 + r.body["max_tokens"] > 8192 else None
    )
    result = audit(model=model)

    assert result.code == 0, result.json["reason"]
    assert read_everything(endpoint, files)


def test_a_prompt_that_the_server_cut_is_not_counted_as_read(audit, endpoint, repo):
    repo.commit(modules(4, 100))
    endpoint.on("auditor", Reply(calls=[("submit", {"findings": []})], input_tokens=2048))
    result = audit()

    assert (result.code, result.json["coverage"]["read"]) == (3, 0)
    assert "cut the prompt" in result.json["reason"]


def test_a_model_that_rejects_tools_uses_them_through_text(audit, endpoint):
    def answer(request):
        if "tools" in request.body:
            return error(400, "scripted does not support tools")
        if request.agent == "quality-1" and request.turn == 0:
            return '{"tool": "grep", "arguments": {"pattern": "def mean"}}'
        return json.dumps(agreeable(request))

    endpoint.on("*", answer)

    assert audit().code == 0
    assert "stats.py:4" in next(request.last for request in endpoint.requests if request.turn)


@pytest.mark.parametrize(
    ("message", "most"),
    [
        ("max_tokens must be at most 2048", 2048),
        ("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'.", 0),
    ],
)
def test_a_rejected_reply_limit_is_lowered_or_renamed_and_never_dropped(audit, endpoint, message, most):
    endpoint.on("*", lambda request: error(400, message) if request.body.get("max_tokens", 0) > most else None)

    assert audit().code == 0
    assert all(r.body.get("max_tokens") or r.body["max_completion_tokens"] for r in endpoint.requests)


def test_calls_without_usage_figures_still_count(audit, endpoint):
    endpoint.on("*", lambda request: Reply(calls=[("submit", agreeable(request))], usage=False))
    result = audit()

    sent = sum(len(request.text) for request in endpoint.requests)
    assert result.code == 0
    assert result.json["usage"]["input_tokens"] >= sent // 4 and result.json["usage"]["output_tokens"]


def test_a_rate_limit_that_never_lifts_stops_the_run_before_the_wave(audit, endpoint):
    endpoint.on("*", error(429, "Slow down"))
    result = audit()

    assert (result.code, endpoint.of("auditor")) == (3, []) and "Slow down" in result.json["reason"]


def test_an_address_that_answers_with_a_web_page_is_named_as_the_cause(audit, endpoint):
    endpoint.on("*", Reply(raw=b"<html>Welcome</html>"))
    assert "check the address" in audit().json["reason"]


@pytest.mark.parametrize("model", ["openai/scripted", "openai/gpt-5.4"], ids=["rejected", "no /responses"])
def test_an_effort_that_the_gateway_cannot_take_is_dropped_with_a_note(audit, endpoint, model):
    endpoint.responses = False
    endpoint.on(
        "*", lambda r: error(400, "Unrecognized argument: reasoning_effort") if "reasoning_effort" in r.body else None
    )
    result = audit(model=model)

    assert result.code == 0
    assert sum("reasoning effort" in note for note in result.json["notes"]) == 1
