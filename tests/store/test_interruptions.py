"""However a run's process ends, `resume` finishes it and pays for nothing twice."""

import asyncio
import json
import resource
import shutil
import signal
import subprocess
import threading
from collections import Counter
from contextlib import suppress

import pytest

from nuke_tui.store import folders
from nuke_tui.wiring.past import read_state
from tests.support.endpoint import call, finding
from tests.support.repos import DIVISION, Repo
from tests.support.runs import modules, open_audit, until


@pytest.fixture(autouse=True)
def a_fault_is_found(endpoint):
    turns = [call("read", path="stats.py"), {"findings": [finding(*DIVISION)]}]
    endpoint.on("auditor", lambda request: turns[request.turn] if request.agent == "behavioral-1" else None)


def wait(condition):
    asyncio.run(until(condition))


def asked(requests):
    return Counter((request.agent, request.turn) for request in requests)


def processes(*selection):
    rows = subprocess.run(["ps", "-o", "pid=,ppid=,stat=", *selection], capture_output=True, text=True).stdout
    return {int(pid): int(parent) for pid, parent, state in map(str.split, rows.splitlines()) if state[0] != "Z"}


@pytest.mark.skipif(not shutil.which("ps"), reason="needs ps")
def test_a_run_killed_at_any_call_is_resumed_without_repeating_one(repo, endpoint, tmp_path):
    """One process stands for many: while it waits for a reply, its folder is what a kill would leave."""
    copies = []

    def copy(request):
        if request.turn or request.role != "auditor":
            process.send_signal(signal.SIGSTOP)
            shutil.copytree(repo.root, place := tmp_path / f"copy{len(copies)}")
            copies.append((Repo(place, git=False), asked(endpoint.requests[:-1])))
            process.send_signal(signal.SIGCONT)
        if request.role == "spec-reviewer":
            children.extend(pid for pid, parent in processes("-A").items() if parent == process.pid)
            process.kill()

    children = []
    endpoint.on("*", copy)
    process = repo.spawn("audit", "micro", "--jobs", 1, *endpoint.flags())
    process.communicate()
    assert process.returncode == -signal.SIGKILL and children
    wait(lambda: not processes("-p", ",".join(map(str, children))))
    endpoint.on("*", None)
    whole = asked(endpoint.requests)

    assert len(copies) == 6
    for one, finished in [*copies[:-1], (repo, copies[-1][1])]:
        endpoint.requests.clear()
        result = one.run("resume", "--json")
        assert (result.code, [found["id"] for found in result.json["findings"]]) == (0, ["F-001"])
        assert finished + asked(endpoint.requests) == whole
        assert result.json["usage"]["calls"] == whole.total()


async def test_a_run_killed_before_its_input_was_frozen_is_resumed(repo, endpoint):
    run = await open_audit(repo, endpoint)
    await run.cleanup.aclose()

    result = await asyncio.to_thread(repo.run, "resume", "--json")
    assert (result.code, result.json["coverage"]["read"]) == (0, 10)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_signal_ends_the_run_with_130_and_resume_goes_on(repo, endpoint, number):
    release = threading.Event()
    endpoint.on("scout", lambda _: release.wait(60) and None)
    process = repo.spawn(
        "audit", "micro", "--json", *endpoint.flags(), preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    )
    next(line for line in process.stderr if line.endswith("recon\n"))
    process.send_signal(number)
    out, err = process.communicate()
    release.set()

    assert (process.returncode, json.loads(out)["status"]) == (130, "interrupted")
    assert "Traceback" not in err
    assert repo.run("resume").code == 0


def test_a_full_disk_stops_the_run_with_the_cause_and_resume_goes_on(repo, endpoint):
    """It also holds a `.env` and a `litellm.py`, since a new model process is what could load them."""
    repo.commit(modules(2, 20) | {"litellm.py": "raise SystemExit\n"}).write({".env": "OPENAI_ORGANIZATION=theirs\n"})
    endpoint.on("skeptic", lambda _: resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, 1)) and None)
    process = repo.spawn("audit", "micro", "--json", *endpoint.flags())
    out, err = process.communicate()

    assert (process.returncode, json.loads(out)["status"]) == (3, "incomplete")
    assert "Cannot save" in json.loads(out)["reason"] and "Traceback" not in err
    assert "theirs" not in str([request.headers for request in endpoint.requests])
    assert asyncio.run(read_state(repo.last_run)).usage.calls == len(endpoint.requests) - 1

    endpoint.on("skeptic", None)
    assert repo.run("resume").code == 0
    assert [agent for (agent, _), times in asked(endpoint.requests).items() if times > 1] == ["skeptic-r1-1"]


def test_a_run_whose_reports_could_not_be_written_is_incomplete_until_they_are(repo, endpoint):
    def block(_):
        # The run may write the file again between the two steps.
        while not (spec := repo.last_run / "fix-spec.md").is_dir():
            with suppress(FileExistsError):
                spec.unlink(missing_ok=True)
                spec.mkdir()

    endpoint.on("scout", block)
    assert repo.run("audit", "micro", *endpoint.flags()).code == 3

    (repo.last_run / "fix-spec.md").rmdir()
    assert repo.run("resume").code == 0
    assert "T-001" in repo.report("fix-spec.md")


def test_a_reader_that_goes_away_stops_nothing(repo):
    process = repo.spawn("audit", "--no-model", stderr=subprocess.STDOUT)
    process.stdout.readline()
    process.stdout.close()

    assert process.wait() == 0
    assert folders.history(repo.root)[0]["status"] == "done"
