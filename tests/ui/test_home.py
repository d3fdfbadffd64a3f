import json
import shutil

import pytest

from nuke_tui.domain.events.run import LimitsChanged, RunEnded
from nuke_tui.domain.outcome import Outcome
from tests.support.stories import NOON, THREE, entry, past_run, unfolding
from tests.support.user import at_home, watching


async def test_home_spends_nothing_and_shows_each_plan_first(repo, endpoint, flags):
    repo.git("switch", "-qc", "topic")
    repo.commit({"more.py": "LIMIT = 1\n"})
    async with at_home(repo.root, flags=flags) as user:
        await user.sees("No runs yet", "2 files", "Estimate")
        for key, words in (("a", "audit · light · everything"), ("c", "audit · light · branch")):
            await user.press(key)
            await user.sees(words, "y run")
            await user.press("n")
    assert endpoint.requests == []
    assert not (repo.root / ".nuke").exists()


async def test_two_runs_are_compared_and_a_gone_finding_opens_in_the_older(repo):
    await past_run(repo.root, name="older")
    arrived = entry(2, "stats.py", 1, '"""Small statistics."""', title="The docstring lies", lens="hygiene")
    await past_run(repo.root, [THREE[0], arrived], name="newer", start=NOON + 900)
    async with at_home(repo.root) as user:
        await user.sees("2 runs", "2 → 2")
        await user.press("d")
        await user.sees("1 new · 1 gone · 1 persisting", "older → newer")
        await user.press("j", "enter")
        await user.sees("▶10 │     return max(values)")
        await user.press("H")
        await user.sees("2 runs")


async def test_a_past_run_is_deleted_after_asking_and_a_live_one_never(repo):
    old = await past_run(repo.root, name="old")
    async with unfolding(repo.root, name="live", start=NOON + 900) as log, at_home(repo.root) as user:
        await user.sees("● running")
        await user.press("space", "space", "D")
        await user.sees("Delete 2 runs?")
        await user.press("y")
        await user.is_told("Another process is running live")
        await user.press("g", "space", "D", "y")
        await user.sees("1 run ")
        assert (log.folder.exists(), old.exists()) == (True, False)


async def test_a_folder_copied_from_elsewhere_opens(repo, tmp_path):
    shutil.move(await past_run(repo.root), tmp_path / "from ci")
    async with at_home(repo.root) as user:
        await user.sees("No runs yet")
        await user.press("o", *str(tmp_path / "from ci"), "enter")
        await user.sees("✓ converged", "F-002")


async def test_a_run_of_another_process_is_watched_steered_and_seen_to_end(repo):
    async with unfolding(repo.root) as log, watching(repo.root, log.folder) as user:
        await user.sees("● round 2 of 8", "● behavioral")
        await user.press("b", *"9usd", "enter")
        await log.refresh()
        assert log.state.budget.limit == 9
        log.append(RunEnded(outcome=Outcome(status="incomplete", reason="the key was refused")))
        await user.sees("✗ incomplete", "the key was refused")


@pytest.mark.parametrize("damage", [{"started": 1e99}, {"open": {"high": "many"}}, {"usage": {}}, {"scope": None}])
async def test_a_run_with_a_damaged_summary_is_still_listed_and_opened(repo, damage):
    summary = await past_run(repo.root, name="dented") / "summary.json"
    summary.write_text(json.dumps(json.loads(summary.read_text()) | damage))
    async with at_home(repo.root) as user:
        await user.sees("dented")
        await user.press("enter")
        await user.sees("✓ converged")


async def test_a_run_that_no_model_read_is_named_so_and_is_no_part_of_the_trend(repo):
    await past_run(repo.root, name="read")
    alone = Outcome(status="done", reason="analyzers only: no model read the code")
    await past_run(repo.root, [], alone, name="linted", start=NOON + 900)
    async with at_home(repo.root) as user:
        await user.sees("audit analyzers", "audit light")
        assert "2 → 0" not in user.screen
    assert "audit analyzers" in repo.run("history").out


async def test_resuming_an_audit_at_its_cap_asks_for_a_larger_one(repo):
    async with unfolding(repo.root) as log:
        log.append(LimitsChanged(by="Ada", round_cap=1))
        log.append(RunEnded(outcome=Outcome(status="not-converged")))
    async with at_home(repo.root) as user:
        await user.sees("r resume")
        await user.press("r")
        await user.sees("It stopped at its cap of 1")
        await user.press("escape", "enter")
        await user.sees("✓ waves")
        await user.press("r", "1", "enter")
        await user.sees("from 2 to 999")


async def test_a_recording_does_not_lead_home_where_a_run_could_be_started(repo):
    async with watching(repo.root, await past_run(repo.root), label="RECORDING") as user:
        await user.sees("F-001")
        await user.press("H")
        await user.is_told("A recording has no history")


async def test_a_run_that_read_nothing_is_not_listed_as_having_nothing_open(repo):
    summary = await past_run(repo.root, []) / "summary.json"
    assert "unread" not in repo.run("history").out
    summary.write_text(json.dumps(json.loads(summary.read_text()) | {"coverage": {"lines": 10, "read": 0}}))
    assert "unread" in repo.run("history").out
