"""What each provider asks for in its own way."""

import asyncio
import json

import pytest

from nuke_tui.agents import wire
from nuke_tui.agents.catalog import resolve_model
from nuke_tui.agents.gateway import gateway
from nuke_tui.agents.replies import calls_in, for_history
from nuke_tui.agents.schemas import offer
from nuke_tui.resources import table
from nuke_tui.settings.schema import ModelSettings, Settings
from nuke_tui.wiring.probe import probe
from tests.support.endpoint import Reply, call, error

CLAUDE, GPT, GEMINI = "anthropic/claude-sonnet-5-5", "openai/gpt-6.2-sol", "gemini/gemini-pro-latest"
OPENING = [{"role": role, "content": role} for role in ("system", "user", "user")]
READ = ("read", {"path": "stats.py"})


def known(name, **own):
    return resolve_model(Settings(models={"it": ModelSettings(model=name, **own)}), "it")


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def ask(request, endpoint):
    def send(name, messages=OPENING, **own):
        model = known(name, api_base=endpoint.url, api_key="test", **own)
        params = wire.request(model, "auditor one-1", messages, [offer("read", "Read.", {"type": "object"})], 2)
        return asyncio.run(gateway().complete(params | {"stream": request.param}, 60, lambda _: None))

    return send


def second_request(ask, endpoint, name):
    reply = ask(name)
    [read] = calls_in(reply, ["read"])
    ask(name, [*OPENING, for_history(reply), {"role": "tool", "tool_call_id": read.id, "content": "Text."}])
    return endpoint.requests[-1].body


@pytest.mark.parametrize(("name", "key"), [(GPT, "encrypted_content"), (GEMINI, "thoughtSignature")])
def test_signed_reasoning_goes_back(ask, endpoint, name, key):
    endpoint.on("*", Reply(thinking="Hm.", calls=[READ]))
    assert f'"{key}": "signed"' in json.dumps(second_request(ask, endpoint, name))


def test_openrouters_reasoning_goes_back_in_whole_blocks(ask, endpoint):
    text = {"type": "reasoning.text", "index": 0}
    secret = {"type": "reasoning.encrypted", "index": 1, "data": "secret"}
    pieces = [text | {"text": "H"}, text | {"text": "m."}, text | {"signature": "signed"}, secret]
    whole = [text | {"text": "Hm.", "signature": "signed"}, secret]
    endpoint.on(
        "*", lambda r: Reply(calls=[READ], more={"reasoning_details": pieces if r.body.get("stream") else whole})
    )

    assert second_request(ask, endpoint, "openrouter/google/gemini")["messages"][3]["reasoning_details"] == whole


@pytest.mark.parametrize(("name", "written"), [(CLAUDE, 100), (GPT, 100), ("openrouter/a/b", 100), (GEMINI, 0)])
def test_cache_reads_and_writes_are_counted_within_the_input(ask, endpoint, name, written):
    endpoint.on("*", Reply(calls=[READ], input_tokens=1000, cached_tokens=800, written_tokens=written))
    reply = ask(name)
    assert (reply.input_tokens, reply.cached_tokens, reply.written_tokens) == (1000, 800, written)


@pytest.mark.parametrize(
    ("name", "end"),
    [
        (GPT, {"cut_off": True}),
        (GEMINI, {"cut_off": True}),
        (GEMINI, {"more": {"finishReason": "MALFORMED_FUNCTION_CALL"}}),
    ],
)
def test_a_whole_call_does_not_hide_that_the_rest_was_lost(ask, endpoint, name, end):
    endpoint.on("*", Reply(calls=[("submit", {"findings": []})], **end))
    assert ask(name).cut_off


@pytest.mark.parametrize(("name", "base"), [("azure/prod", "gpt-6.2-sol"), ("openai/responses/prod", None)])
def test_a_deployment_is_called_through_responses_by_its_base_model_or_its_name(ask, endpoint, name, base):
    ask(name, base_model=base)
    assert "/responses" in endpoint.requests[0].path and endpoint.requests[0].body["model"] == "prod"


def test_a_newer_gpt_shares_its_pack_stores_nothing_and_can_search(audit, endpoint):
    endpoint.on("auditor", lambda r: call("read", path="stats.py") if r.turn == 0 else None)
    assert audit(model=GPT).code == 0

    seats = [request.body for request in endpoint.of("auditor") if request.agent.endswith("-1")]
    [shared] = {json.dumps([body["prompt_cache_key"], body["tools"], body["input"][:2]]) for body in seats}
    assert len(seats) == 8 and shared.count("prompt_cache_breakpoint") == 2
    assert {(r.path, r.body["store"], r.body["tools"][0]["strict"]) for r in endpoint.requests} == {
        ("/v1/responses", False, False)
    }
    assert [r.role for r in endpoint.requests if {"type": "web_search"} in r.body["tools"]] == ["researcher"]


@pytest.mark.parametrize("name", ["openai/gpt-5", "gemini/gemini-2.5-flash"])
def test_a_search_that_litellm_would_drop_is_not_claimed(name):
    assert not known(name).web_search


def test_a_deployment_that_asks_for_responses_gets_it_and_keeps_its_effort(audit, endpoint):
    refusal = error(400, "Function tools with reasoning_effort are not supported. Please use /v1/responses instead.")
    endpoint.on("*", lambda request: refusal if "messages" in request.body else None)

    assert audit().code == 0
    assert endpoint.requests[-1].body["reasoning"] == {"effort": "medium"}


def test_cache_marks_that_a_gateway_refuses_are_dropped(audit, endpoint):
    refusal = error(400, "Unknown parameter: prompt_cache_breakpoint")
    endpoint.on("*", lambda request: refusal if "prompt_cache" in json.dumps(request.body) else None)
    assert audit(model=GPT).code == 0


def test_thinking_that_is_refused_as_stale_is_left_out_and_later_thinking_is_kept(audit, endpoint):
    def scout(request):
        if "First." in json.dumps(request.body):
            return error(
                400, "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
            )
        if request.turn < 2:
            return Reply(thinking=["First.", "Second."][request.turn], calls=[("grep", {"pattern": str(request.turn)})])
        return None

    endpoint.on("scout", scout)

    assert audit(model=CLAUDE).code == 0
    assert [request.turn for request in endpoint.of("scout")] == [0, 1, 1, 2]
    assert "Second." in json.dumps(endpoint.of("scout")[-1].body)


def test_a_long_request_is_billed_at_the_higher_price(audit, endpoint):
    costly = Reply(calls=[("submit", {"conventions": "", "architecture": ""})], input_tokens=200_000)
    endpoint.on("scout", costly)
    usage = audit("--budget", "5usd", model="anthropic/claude-haiku-5-5").json["usage"]
    assert 0.1 < usage["cost_usd"] < 0.11


@pytest.mark.parametrize("name", [name for names in table("offers").values() for name in names])
def test_each_offered_model_has_a_price_and_a_cache(name):
    assert known(name).prices and known(name).cache


def test_the_probe_passes_a_model_that_only_names_its_limit_otherwise(endpoint):
    endpoint.on("*", error(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."))
    assert asyncio.run(probe(Settings(api_base=endpoint.url), "openai/scripted")) is None
