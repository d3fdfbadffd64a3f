import asyncio
import gzip
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from nuke_tui.domain.summary import document
from nuke_tui.store import folders
from nuke_tui.store.archive import Archive
from nuke_tui.store.log import EventLog
from nuke_tui.wiring import recording
from tests.support.endpoint import error, finding
from tests.support.repos import DIVISION, Repo
from tests.tools import record_demo


@pytest.fixture
def recorded(repo, audit, endpoint, tmp_path, monkeypatch):
    audit(finding(*DIVISION, fix=f"Edit {repo.root}/stats.py, says {endpoint.url}/v1."))
    path = tmp_path / "recording.json.gz"
    record_demo.main([str(repo.last_run), "--about", "A test.", "-o", str(path)])
    monkeypatch.setattr(recording, "DEMO", path)
    return path


async def contents(folder):
    async with await EventLog.open(folder) as log:
        whole = document(log.state, None)
        turns = {name: await Archive(log).transcript(agent.conversation) for name, agent in log.state.agents.items()}
        found = [(one["id"], one["title"], one["verdict"]) for one in whole["findings"]]
        lengths = {name: [len(turn.sent) for turn in some] for name, some in turns.items()}
        return found, lengths, await Archive(log).files(), [whole[k] for k in ("status", "trail", "usage", "coverage")]


def test_a_replay_is_live_until_it_ends_as_the_recorded_run_did(repo, recorded):
    with recording.staged(recording.Recording.load(recorded), 0) as stage:
        assert folders.is_live(stage.folder)
        asyncio.run(stage.play())
        assert not folders.is_live(stage.folder)
        assert asyncio.run(contents(stage.folder)) == asyncio.run(contents(repo.last_run))


def test_a_replay_keeps_its_order_and_takes_the_time_asked_for(recorded):
    times = [due for due, _ in recording.Recording.load(recorded).timed(40)]
    assert times == sorted(times) and times[-1] == pytest.approx(40)


def test_a_recording_names_no_local_path_or_endpoint(repo, endpoint, recorded):
    text = gzip.decompress(recorded.read_bytes()).decode()
    assert "Edit ./stats.py" in text
    assert str(repo.root) not in text and "127.0.0.1" not in text


def test_the_demo_says_what_it_is_calls_no_model_and_leaves_nothing(recorded, endpoint, tmp_path, monkeypatch):
    elsewhere, calls = Repo(tmp_path / "elsewhere", git=False), len(endpoint.requests)
    monkeypatch.setattr(tempfile, "tempdir", str(elsewhere.root))
    result = elsewhere.run("demo", "--seconds", 0)
    assert result.code == 0
    assert result.err.startswith("This is a recording") and "round 1: 1 new" in result.err
    assert "F-001" in result.out and "That was a recording" in result.out
    assert "fix-spec.md" not in result.out
    assert (len(endpoint.requests), list(elsewhere.root.iterdir())) == (calls, [])


def test_the_shipped_demo_plays_to_its_end_with_no_repository(tmp_path):
    result = Repo(tmp_path / "elsewhere", git=False).run("demo", "--seconds", 0)
    assert result.code == 0 and "schedule 1.2.2 (MIT licence" in result.err
    assert "966 of 966 lines" in result.out and "makes scheduling loop forever" in result.out


def test_a_demo_that_is_terminated_leaves_nothing(recorded, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    program = (
        "import pathlib, sys, tempfile; from nuke_tui import cli; from nuke_tui.wiring import recording;"
        "recording.DEMO, tempfile.tempdir = pathlib.Path(sys.argv[1]), sys.argv[2]; sys.exit(cli.run(['demo']))"
    )
    command = [sys.executable, "-c", program, recorded, scratch]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=-1, stderr=-1, text=True) as process:
        next(line for line in process.stderr if line.startswith("  0:"))
        assert list(scratch.iterdir())
        process.send_signal(signal.SIGTERM)
        try:
            assert "Traceback" not in process.communicate(timeout=20)[1]
        finally:
            process.kill()
    assert (process.returncode, list(scratch.iterdir())) == (130, [])


def test_an_unfinished_run_is_not_recorded(repo, endpoint, tmp_path):
    endpoint.on("auditor", error(401))
    repo.run("audit", *endpoint.flags())
    with pytest.raises(SystemExit, match="not a finished audit"):
        record_demo.main([str(repo.last_run), "--about", "A test.", "-o", str(tmp_path / "out")])


def test_a_missing_recording_is_named(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "DEMO", tmp_path / "absent.json.gz")
    result = repo.run("demo")
    assert result.code == 2 and "absent.json.gz is missing" in result.err
