import json
import shutil

import pytest

from nuke_tui.domain.events.run import RunEnded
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
