import json

from nuke_tui.domain.usage import Budget
from nuke_tui.ui.screens.transcript import _said
from tests.support.endpoint import error
from tests.support.user import at_home, auditing


async def until_only_the_held_agent_works(user):
    await user.sees("● behavioral")
    await user.until(lambda: list(user.app.driven.run.crew.live) == ["behavioral-1"])
    await user.press("2", "g")
    await user.sees("x stop")


async def test_quitting_a_live_run_asks_first_and_home_resumes_it(repo, endpoint, flags, held):
    async with auditing(repo, flags) as user:
        await until_only_the_held_agent_works(user)
        await user.press("q", "enter", "n")
        assert user.app.driven.live
        await user.press("q", "y")
    assert user.state.outcome.exit_code == 130
    held.set()
    before = len(endpoint.requests)
    async with at_home(repo.root) as user:
        await user.sees("interrupted")
        await user.press("r")
        await user.sees("✓ converged")
    assert [request.agent for request in endpoint.requests[before:]] == ["behavioral-1"]


async def test_a_stopped_agent_leaves_the_run_incomplete_until_it_is_retried(repo, flags, held):
    async with auditing(repo, flags) as user:
        await until_only_the_held_agent_works(user)
        await user.press("x")
        await user.sees("✗ incomplete", "✗ behavioral", "did not finish", "r retry")
        held.set()
        await user.press("r")
        await user.sees("✓ converged", "100%")


async def test_a_running_agent_is_watched_and_started_afresh(repo, endpoint, flags, held):
    async with auditing(repo, flags) as user:
        await until_only_the_held_agent_works(user)
        await user.press("enter")
        await user.sees("behavioral-1 · openai/scripted", "●")
        await user.press("r")
        await user.sees("submit", "✓ 0 candidates")
    assert "behavioral-1.2" in [request.agent for request in endpoint.requests]


async def test_a_paused_run_starts_no_call_until_it_goes_on(repo, endpoint, flags, held):
    async with auditing(repo, flags, mode="light") as user:
        await until_only_the_held_agent_works(user)
        before = len(endpoint.requests)
        await user.press("p")
        held.set()
        await user.sees("‖ paused", "round 2", "○ fresh-eyes", "p go on")
        assert len(endpoint.requests) == before
        await user.press("p")
        await user.sees("✓ converged")


async def test_limits_change_mid_run_and_are_logged(repo, flags, held):
    async with auditing(repo, flags) as user:
        await until_only_the_held_agent_works(user)
        await user.press("b", *"5usd", "enter")
        await user.sees("price is unknown")
        await user.press("escape", "b", *"7M", "enter", "R", "2", "enter", "Y", "0", "enter")
        await user.sees("a whole number")
        await user.press("escape", "Y", "3", "enter")
        await user.sees("round 1 of 2 · dry 0/3", "of 7.0M tokens")
        held.set()
        await user.sees("NOT converged", "the cap of 2 rounds")
    assert user.state.budget == Budget.parse("7M")
    assert "changed the dry target from 1 to 3 in round 1" in repo.report("rounds.md") + repo.report("report.md")


async def test_a_rate_limit_is_counted_down_and_ctrl_c_twice_quits(repo, endpoint, flags):
    endpoint.on("auditor", error(429, "slow down", retry_after=300))
    async with auditing(repo, flags, (160, 48)) as user:
        await user.sees("◔", "again in 29")
        await user.press("ctrl+c")
        await user.sees("Stop the run and quit?")
        await user.press("ctrl+c")
    assert user.state.outcome.exit_code == 130


def test_a_long_tool_call_is_shown_with_its_line_breaks():
    code = "if not values:\n    raise ValueError('There is no mean of nothing.')"
    call = {"function": {"name": "edit", "arguments": json.dumps({"new": code, "lines": [6], "claims": []})}}
    shown = [row.lead.plain + row.body.plain for row in _said({"tool_calls": [call]})]
    assert shown == ["edit", f"  new {code}", "  lines ", "    1 6", "  claims []"]
