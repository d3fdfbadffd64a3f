"""How many calls run at once, and what a person can do to them."""

import asyncio
import threading

import pytest

from nuke_tui.repo.analyzers import Analysis
from nuke_tui.wiring.drive import drive
from tests.support.endpoint import call, error
from tests.support.runs import modules, open_audit, until


@pytest.mark.parametrize("jobs", [2, 8])
def test_calls_grow_to_jobs_and_never_past_it(audit, endpoint, repo, config, jobs):
    config("pack_lines = 100")
    repo.commit(modules(12, 30))
    inside, in_flight, full = set(), [], threading.Event()

    def auditor(request):
        inside.add(request.agent)
        in_flight.append(len(inside))
        if len(in_flight) >= 8 + jobs:
            full.set()
        if len(in_flight) > 8:
            assert full.wait(30)
        inside.remove(request.agent)

    endpoint.on("auditor", auditor)

    assert audit("--jobs", jobs).code == 0
    assert max(in_flight) == jobs


async def test_a_rate_limit_lowers_the_calls_at_once(repo, endpoint):
    endpoint.on("scout", lambda _: error(429) if len(endpoint.of("scout")) == 1 else None)
    run = await open_audit(repo, endpoint)

    assert (await drive(run)).exit_code == 0
    assert run.crew.calls.slots.limit < 6


async def test_a_paused_run_starts_no_call_until_it_goes_on(repo, endpoint):
    run = await open_audit(repo, endpoint)
    run.crew.calls.slots.pause(True)
    driving = asyncio.create_task(drive(run))
    await until(lambda: len(run.crew.live) == 2 and run.steps.get("analysis", Analysis))
    assert not endpoint.requests

    run.crew.calls.slots.pause(False)
    assert (await driving).exit_code == 0


@pytest.mark.parametrize("restart", [False, True])
async def test_a_stopped_agent_leaves_its_pack_unread_and_a_restarted_one_begins_afresh(repo, endpoint, restart):
    def auditor(request):
        if request.agent == "quality-1":
            return endpoint.closing.wait() and None if request.turn else call("read", path="stats.py")
        return None

    endpoint.on("auditor", auditor)
    run = await open_audit(repo, endpoint, watched=True)
    driving = asyncio.create_task(drive(run))
    await until(lambda: any(request.turn for request in endpoint.requests))
    run.crew.stop("quality-1", restart=restart)
    outcome = await driving

    assert outcome.exit_code == (0 if restart else 3)
    assert [request.turn for request in endpoint.requests if request.agent == "quality-1.2"] == [0] * restart
