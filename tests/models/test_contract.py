"""What every request looks like, and where it goes."""

import json
import threading

import pytest

from tests.support.endpoint import Reply, agreeable, call, error, finding
from tests.support.repos import DIVISION
from tests.support.runs import modules

CLAUDE = "anthropic/claude-sonnet-5-5"


def table(name, endpoint, model, *lines):
    return "\n".join(
        [f"[models.{name}]", f'model = "{model}"', f'api_base = "{endpoint.flags(model)[-1]}"', *lines, ""]
    )


def stored(repo):
    return b"".join(path.read_bytes() for path in repo.root.glob(".nuke/**/*") if path.is_file())


def test_every_request_names_its_agent_offers_submit_and_limits_the_reply(audit, endpoint, model):
    turns = [call("read", path="stats.py"), {"findings": [finding(*DIVISION)]}]
    endpoint.on("auditor", lambda request: turns[request.turn] if request.agent == "behavioral-1" else None)
    audit(model=model)

    roles = {"scout", "researcher", "auditor", "skeptic", "architect", "spec-reviewer"}
    assert {request.role for request in endpoint.requests} == roles
    assert len({(request.agent, request.turn) for request in endpoint.requests}) == len(endpoint.requests)
    assert [request.agent for request in endpoint.requests if request.turn] == ["behavioral-1"]
    for request in endpoint.requests:
        assert "submit" in [tool.get("function", tool)["name"] for tool in request.body["tools"]]
        assert request.body["max_tokens"] > 0
        assert not request.body.keys() & {"temperature", "top_p", "tool_choice"}


@pytest.mark.parametrize("agent", ["behavioral-1", "scout"], ids=["streamed", "whole"])
def test_thinking_blocks_go_back_whole_also_after_a_resume(audit, endpoint, repo, agent):
    turns = [Reply(thinking="Let me look.", text="Reading.", calls=[("read", {"path": "stats.py"})]), error(401)]
    endpoint.on("*", lambda request: turns[request.turn] if request.agent == agent else None)
    audit(model=CLAUDE)
    turns[1] = None
    assert repo.run("resume").code == 0

    first, *later = (request for request in endpoint.requests if request.agent == agent)
    assert bool(first.body.get("stream")) == (agent != "scout")
    assert len(later) == 2
    for request in later:
        thinking, *rest = request.body["messages"][1]["content"]
        assert thinking == {"type": "thinking", "thinking": "Let me look.", "signature": "signed"}
        assert [block["type"] for block in rest] == ["text", "tool_use"]


def test_the_seats_of_a_pack_send_one_prefix_marked_where_marks_are_needed(audit, endpoint, model):
    audit(model=model)
    bodies = [request.body for request in endpoint.of("auditor") if request.agent.endswith("-1")]

    def prefix(body):
        opening = [body["system"], body["messages"][0]["content"][:-1]] if model == CLAUDE else body["messages"][:-1]
        return json.dumps([body["tools"], opening])

    [shared] = set(map(prefix, bodies))
    assert len(bodies) == 4 and DIVISION[2] in shared
    assert shared.count("cache_control") == (2 if model == CLAUDE else 0)


def test_followers_wait_until_the_leaders_reply_begins_and_no_longer(audit, endpoint):
    order, followed = [], threading.Event()

    def auditor(request):
        if request.outline:
            return None
        order.append(request.agent)
        if len(order) > 1:
            followed.set()
            return None
        # Another pack's call is not held up, and shows that the followers have had their chance.
        while not any(other.outline for other in endpoint.requests) and not endpoint.closing.wait(0.005):
            pass
        order.append("begun")
        return Reply(
            text="Looking.", calls=[("submit", agreeable(request))], midway=lambda: order.append(followed.wait(30))
        )

    endpoint.on("auditor", auditor)

    assert audit(model=CLAUDE).code == 0
    assert order[1] == "begun" and True in order


def test_without_a_cache_nobody_waits_and_nothing_is_streamed(audit, endpoint):
    together = threading.Barrier(4, timeout=30)

    def auditor(request):
        if not request.outline:
            together.wait()

    endpoint.on("auditor", auditor)

    assert audit().code == 0
    assert not any(request.body.get("stream") for request in endpoint.requests)


@pytest.mark.parametrize(("cached", "noted"), [(0, True), (4000, False)])
def test_a_cache_that_should_work_and_does_not_is_noted(audit, endpoint, repo, config, cached, noted):
    config("pack_lines = 300")
    repo.commit(modules(6, 150))
    endpoint.on("auditor", Reply(calls=[("submit", {"findings": []})], cached_tokens=cached, input_tokens=8000))
    document = audit(model=CLAUDE).json

    assert any("cache" in note for note in document["notes"]) == noted
    assert document["usage"]["cached_tokens"] == cached * len(endpoint.of("auditor"))


def test_each_tier_uses_its_own_model_with_its_gateway_settings(endpoint, repo, config, monkeypatch):
    monkeypatch.setenv("WORK_KEY", "the-key-for-work")
    work = 'api_key_env = "WORK_KEY"', 'headers = {X-Team = "core"}', 'effort = "high"', "max_tokens = 5000", "seed = 7"
    config(
        'model = "plain"\n[tiers]\nworker = "work"\n'
        + table("plain", endpoint, "openai/small")
        + table("work", endpoint, "openai/large", *work)
    )

    assert repo.run("audit", "micro").code == 0
    [scout], auditor = endpoint.of("scout"), endpoint.of("auditor")[0]
    assert (scout.body["model"], scout.headers["Authorization"]) == ("small", "Bearer test")
    assert scout.body["reasoning_effort"] == "medium" and "X-Team" not in scout.headers
    assert (auditor.headers["Authorization"], auditor.headers["X-Team"]) == ("Bearer the-key-for-work", "core")
    assert [auditor.body[key] for key in ("model", "reasoning_effort", "max_tokens", "seed")] == [
        "large",
        "high",
        5000,
        7,
    ]


def test_an_azure_deployment_is_priced_as_its_base_model(endpoint, repo, config):
    lines = (
        'model = "azure/prod-review"',
        f'api_base = "{endpoint.url}"',
        'base_model = "gpt-5"',
        'api_key = "azure-key"',
    )
    config("\n".join(["[models.work]", *lines, 'api_version = "2025-01-01-preview"']))
    result = repo.run("audit", "micro", "--json", "--model", "work", "--budget", "5usd")

    assert result.code == 0 and result.json["usage"]["cost_usd"] > 0
    auditor = endpoint.of("auditor")[0]
    assert auditor.path == "/openai/deployments/prod-review/chat/completions?api-version=2025-01-01-preview"
    assert auditor.body["reasoning_effort"] == "medium" and auditor.body["max_completion_tokens"]


def test_a_model_whose_key_variable_is_empty_is_refused_before_any_call(endpoint, repo, config):
    config(table("work", endpoint, "openai/large", 'api_key_env = "UNSET_KEY"'))
    result = repo.run("audit", "--model", "work")

    assert (result.code, endpoint.requests) == (2, []) and "UNSET_KEY" in result.err


@pytest.mark.parametrize(("flags", "effort"), [((), "medium"), (("--effort", "low"), "low")])
def test_effort_is_medium_unless_it_is_set(audit, endpoint, flags, effort):
    audit(*flags, model=CLAUDE)
    assert {request.body["output_config"]["effort"] for request in endpoint.requests} == {effort}


def test_ollama_gets_its_window_and_one_call_at_a_time(audit, endpoint):
    alone = threading.Lock()

    def answer(request):
        assert alone.acquire(blocking=False)
        endpoint.closing.wait(0.02)
        alone.release()
        return call("read", path="stats.py") if (request.agent, request.turn) == ("quality-1", 0) else None

    endpoint.on("*", answer)
    result = audit(model="ollama/scripted")

    assert (result.code, result.json["usage"]["cost_usd"]) == (0, None)
    assert {(r.path, r.body["options"]["num_ctx"], r.body["options"]["num_predict"]) for r in endpoint.requests} == {
        ("/api/chat", 16384, 4096)
    }


def test_an_ollama_model_without_tools_reports_as_text(audit, endpoint):
    endpoint.ollama["capabilities"] = ["completion"]
    endpoint.on("*", lambda request: json.dumps(agreeable(request)))

    assert audit(model="ollama_chat/scripted").code == 0
    assert not any(request.body.get("tools") for request in endpoint.requests)


@pytest.mark.parametrize("counts", [{"output_tokens": 4096}, {"input_tokens": 16384}], ids=["reply", "prompt"])
def test_what_filled_one_of_ollamas_limits_was_cut_and_is_no_report(audit, endpoint, counts):
    endpoint.on("auditor", Reply(calls=[("submit", {"findings": []})], **counts))
    assert audit(model="ollama_chat/scripted").json["coverage"]["read"] == 0


def searches(request):
    return "web_search" in json.dumps(request.body["tools"])


def test_only_the_researcher_searches_the_web_and_it_sees_no_source(audit, endpoint, repo):
    endpoint.on("researcher", Reply(searched="python 3.11", text="Prefer the statistics module."))
    audit(model=CLAUDE)

    [searching] = filter(searches, endpoint.requests)
    assert searching.role == "researcher" and "stats.py" not in searching.text
    assert "Prefer the statistics module." in repo.report("context.md")


def test_where_the_search_is_refused_the_researcher_goes_without(audit, endpoint, repo):
    endpoint.on("researcher", lambda request: error(403, "web search is not enabled") if searches(request) else None)

    assert audit(model=CLAUDE).code == 0
    assert list(map(searches, endpoint.of("researcher"))) == [True, False]
    assert "Use pathlib." in repo.report("context.md")


def test_a_key_that_the_provider_echoes_is_neither_shown_nor_stored(endpoint, repo, config, monkeypatch):
    monkeypatch.setenv("WORK_KEY", "sk-onlyletters")
    config(table("work", endpoint, "openai/large", 'api_key_env = "WORK_KEY"'))
    endpoint.on("*", lambda request: error(401, f"Wrong key in {request.headers['Authorization']}"))
    result = repo.run("audit", "--json", "--model", "work")

    assert "Wrong key" in result.json["reason"]
    assert b"onlyletters" not in stored(repo) + (result.out + result.err).encode()


def test_an_address_with_a_password_is_not_stored_and_resume_asks_for_it(endpoint, repo):
    flags = "--model", "openai/scripted", "--api-base", f"{endpoint.url}/me:opensesame@/v1"
    endpoint.on("*", error(401))
    repo.run("audit", "micro", *flags)
    assert b"opensesame" not in stored(repo)

    endpoint.on("*", None)
    # A model that no provider has: were the refusal missing, nothing would be sent anywhere.
    refused = repo.run("resume", "--model", "nobody/nothing")
    assert refused.code == 2 and "--api-base" in refused.err
    assert repo.run("resume", *flags).code == 0
