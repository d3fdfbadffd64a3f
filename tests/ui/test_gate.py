from nuke_tui.domain.status import Exit
from nuke_tui.settings.files import load_settings
from tests.support.endpoint import error, finding
from tests.support.repos import DIVISION
from tests.support.user import auditing


async def test_an_audit_that_needs_no_approval_runs_to_its_end_on_four_panes(repo, endpoint, flags):
    endpoint.on(
        "auditor", lambda request: {"findings": [finding(*DIVISION)]} if request.agent == "behavioral-1" else None
    )
    async with auditing(repo, flags) as user:
        await user.sees("✓ converged", "1 Plan", "2 Wave", "3 Ledger", "4 Rounds", "F-001", "100%", "✓ dry")
        await user.until(lambda: user.app.title.startswith("audit converged"))
        await user.press("enter")
        await user.sees("▶ 6 │     return total / len(values)", "Call it with nothing.")
        await user.press("x")
        await user.sees("FALSE-POSITIVE-RATIFIED")
    assert "FALSE-POSITIVE" in repo.report("findings.md")


async def test_declining_the_plan_calls_no_model_and_writes_nothing(repo, endpoint, flags):
    async with auditing(repo, flags, ask=True) as user:
        await user.sees("Start this audit?")
        await user.press("enter", "n")
    assert (endpoint.requests, user.app.unstarted) == ([], Exit.SHORT)
    assert not (repo.root / ".nuke").exists()


async def test_the_gate_plans_again_for_another_mode_and_scope(repo, flags):
    repo.commit({"other/more.py": "LIMIT = 1\n"})
    async with auditing(repo, flags, ask=True) as user:
        await user.sees("audit · micro", "2 files")
        await user.press("m")
        await user.sees("audit · light")
        await user.press("s", *"othre", "enter")
        await user.sees("This audit cannot start")
        await user.press("y", "s", *"other", "enter")
        await user.sees("audit · light · other", "1 file ·", "y run")
        await user.press("y")
        await user.sees("✓ converged")
    assert (user.state.plan.mode, list(user.state.plan.files)) == ("light", ["other/more.py"])
    assert [answer.yes for answer in user.state.answers.values()] == [True]


async def test_a_bad_request_from_the_command_line_ends_the_app_with_its_error(repo, flags):
    async with auditing(repo, flags | {"budget": "5usd"}) as user:
        await user.until(lambda: user.app.failure)
    assert "price of openai/scripted is unknown" in str(user.app.failure)


async def test_with_no_model_the_analyzers_can_be_chosen_and_the_choice_is_kept(repo, endpoint):
    async with auditing(repo, {}) as user:
        await user.sees("Choose a model", "anthropic/claude-sonnet-5-5", "Analyzers only")
        await user.press("G", "enter")
        await user.sees("✓ done", "No model read the code")
    assert load_settings().analyzers_only
    assert endpoint.requests == []


async def test_a_model_is_saved_only_once_it_has_answered(repo, endpoint, flags, monkeypatch):
    monkeypatch.setenv("NUKE_API_BASE", flags["api_base"])
    endpoint.on("probe", error(401, "wrong key"))
    async with auditing(repo, {}) as user:
        await user.sees("Another model")
        await user.press("G", "k", "enter", *"openai/scripted", "enter")
        await user.sees("✗ openai/scripted")
        assert load_settings().model is None
        endpoint.on("probe", "OK")
        await user.press("enter", *"openai/scripted", "enter")
        await user.sees("Start this audit?", "openai/scripted")
    assert load_settings().model == "openai/scripted"
    assert [request.role for request in endpoint.requests] == ["probe", "probe"]
