"""A run never spends more than its budget, and says what that left undone."""

import asyncio
import json
import threading

import pytest

from nuke_tui.domain.events.run import LimitsChanged
from nuke_tui.domain.usage import Budget
from nuke_tui.wiring.drive import drive
from tests.support.endpoint import Reply, agreeable, finding
from tests.support.repos import DIVISION
from tests.support.runs import modules, open_audit, until

FAULT = {"findings": [finding(*DIVISION)]}


def test_money_is_refused_as_a_budget_where_the_price_is_unknown(audit, endpoint):
    result = audit("--budget", "5usd")
    assert (result.code, endpoint.requests) == (2, []) and "--budget 500k" in result.err


@pytest.mark.parametrize("budget", ["150k", "0.9usd"])
def test_the_budget_holds_when_every_reply_is_as_long_as_it_may_be(audit, endpoint, repo, config, budget):
    config("pack_lines = 100")
    repo.commit(modules(6, 30))
    endpoint.on("auditor", lambda r: Reply(calls=[("submit", agreeable(r))], output_tokens=r.body["max_tokens"]))
    result = audit("--budget", budget, model="anthropic/claude-sonnet-5-5")

    usage, limit = result.json["usage"], Budget.parse(budget)
    spent = usage["cost_usd"] if limit.unit == "usd" else usage["input_tokens"] + usage["output_tokens"]
    assert 0.6 * limit.limit < spent <= limit.limit
    assert result.code == 3 and "budget" in result.json["reason"]


def test_the_budget_holds_for_text_with_a_token_to_each_character(audit, endpoint, repo):
    repo.commit({"words.py": "".join(f'WORD_{n} = "{"漢字仮名" * 15}"\n' for n in range(200))})
    endpoint.on(
        "auditor",
        lambda r: Reply(
            calls=[("submit", agreeable(r))], input_tokens=len(r.text.encode()) // 3, output_tokens=r.body["max_tokens"]
        ),
    )
    usage = audit("--budget", "28k").json["usage"]

    assert usage["input_tokens"] + usage["output_tokens"] <= 28_000 * 0.8


def test_a_budget_spent_in_round_1_leaves_judged_findings_and_resume_goes_on(audit, endpoint, repo):
    endpoint.on(
        "auditor",
        lambda r: Reply(calls=[("submit", FAULT)], output_tokens=r.body["max_tokens"]) if r.round == 1 else None,
    )
    result = audit("--budget", "50k")
    assert (result.code, result.json["findings"][0]["verdict"]) == (3, "confirmed")
    assert "T-001" in repo.report("fix-spec.md")

    assert repo.run("resume").code == 3
    assert repo.run("resume", "--budget", "1M").code == 0
    assert len({request.agent for request in endpoint.requests}) == len(endpoint.requests)


def test_a_budget_spent_after_round_1_is_not_converged(audit, endpoint):
    endpoint.on("auditor", lambda request: FAULT if request.agent == "behavioral-1" else None)
    endpoint.on("skeptic", lambda request: Reply(calls=[("submit", agreeable(request))], input_tokens=150_000))
    result = audit("--budget", "190k")

    assert (result.code, result.json["status"], result.json["coverage"]["unread"]) == (1, "not-converged", [])
    assert "budget" in result.json["reason"]


def test_a_run_of_unknown_cost_cannot_go_on_under_a_budget_in_money(audit, repo):
    audit("--budget", "15k")
    result = repo.run("resume", "--model", "openai/gpt-5", "--budget", "5usd")
    assert result.code == 2 and "in tokens" in result.err


async def test_a_larger_budget_starts_the_calls_that_wait_for_money(repo, endpoint):
    release = threading.Event()
    endpoint.on("auditor", lambda _: release.wait(60) and None)
    run = await open_audit(repo, endpoint, budget="40k")
    driving = asyncio.create_task(drive(run))
    await until(lambda: endpoint.of("auditor") and len(run.crew.live) > 3)
    assert len(endpoint.of("auditor")) == 1

    run.emit(LimitsChanged(by="me", budget=Budget.parse("1M")))
    await until(lambda: len(endpoint.of("auditor")) >= 4)
    release.set()
    assert (await driving).exit_code == 0
    assert json.loads(repo.report("summary.json"))["usage"]["calls"] == len(endpoint.requests)
