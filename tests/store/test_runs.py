"""A run's folder: shared, copied, migrated and damaged."""

import asyncio
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.findings import Disposition
from nuke_tui.store import folders
from nuke_tui.store.database import connect
from nuke_tui.store.log import EventLog
from nuke_tui.wiring.decisions import by_person, decide
from nuke_tui.wiring.drive import drive
from nuke_tui.wiring.past import read_state
from tests.support.endpoint import error, finding
from tests.support.repos import DIVISION, Repo
from tests.support.runs import open_audit, until


@pytest.fixture
async def held(repo, endpoint):
    """A live run with one confirmed finding, and a function that lets it finish."""
    release = threading.Event()
    endpoint.on("auditor", lambda request: {"findings": [finding(*DIVISION)]})
    endpoint.on("architect", lambda _: release.wait(60) and None)
    run = await open_audit(repo, endpoint)
    driving = asyncio.create_task(drive(run))
    await until(lambda: endpoint.of("architect"))
    await run.log.flush()

    async def finish():
        release.set()
        return await driving

    yield run, finish
    await finish()


@pytest.fixture
def finished(repo):
    assert repo.run("audit", "--no-model").code == 0
    return repo.last_run


def change(folder, statement):
    with closing(sqlite3.connect(folder / "run.db", isolation_level=None)) as db:
        db.execute(statement)


async def test_replaying_the_log_gives_the_live_state(held):
    run, finish = held

    async def replayed():
        state = await read_state(run.folder)
        # Merely looking at a part creates it, empty.
        for kind in run.state.parts:
            state.part(kind)
        return state

    assert await replayed() == run.state
    await finish()
    assert await replayed() == run.state


async def test_a_second_owner_is_refused_and_harms_nothing(held, repo):
    _, finish = held
    result = await asyncio.to_thread(repo.run, "resume")

    assert result.code == 2 and "Another process is running" in result.err
    assert folders.history(repo.root)[0]["live"]
    assert (await finish()).exit_code == 0
    assert not folders.history(repo.root)[0]["live"]


async def test_a_decision_appended_elsewhere_reaches_the_owner_and_the_end_reaches_the_watcher(held):
    run, finish = held
    async with await EventLog.open(run.folder) as other:
        following = asyncio.create_task(other.follow())
        await decide(other, {other.state.finding("F-001").key: by_person(Disposition.WONTFIX, "It is meant.")})
        await until(lambda: not run.state.finding("F-001").open)
        await finish()
        await until(lambda: other.state.outcome)
        following.cancel()

    assert other.state.findings == run.state.findings


async def test_two_runs_at_once_keep_apart(repo, endpoint):
    runs = [await open_audit(repo, endpoint), await open_audit(repo, endpoint)]
    outcomes = await asyncio.gather(*map(drive, runs))

    assert [outcome.exit_code for outcome in outcomes] == [0, 0]
    assert len(folders.history(repo.root)) == 2
    assert sum(run.state.usage.calls for run in runs) == len(endpoint.requests)


def test_a_copy_of_the_database_alone_opens_elsewhere_and_nothing_is_written(repo, finished, tmp_path):
    (copy := tmp_path / "from-ci").mkdir()
    before = shutil.copy(finished / "run.db", copy / "run.db").read_bytes()
    (copy / "run.db").chmod(0o444)
    copy.chmod(0o555)
    shown = Repo(tmp_path / "laptop", git=False).run("show", copy, "--json").json
    copy.chmod(0o755)

    assert shown | {"run_dir": ""} == repo.run("show", "--json").json | {"run_dir": ""}
    assert [path.read_bytes() for path in copy.iterdir()] == [before]


def test_a_committed_run_is_shown_but_not_resumed(repo, endpoint):
    endpoint.on("*", error(401))
    repo.run("audit", *endpoint.flags())
    repo.git("add", "-f", ".nuke")
    endpoint.requests.clear()
    result = repo.run("resume", repo.last_run.name)

    assert (result.code, endpoint.requests) == (2, []) and "committed" in result.err
    assert repo.run("show", "--json").json["status"] == "incomplete"


async def test_each_numbered_step_is_applied_once_and_a_failed_one_not_at_all(tmp_path):
    steps = [["CREATE TABLE marks (n)"], ["INSERT INTO marks VALUES (1)"]]
    await (await connect(tmp_path / "db", steps[:1])).close()
    with pytest.raises(NukeError, match="no such table"):
        await connect(tmp_path / "db", [steps[0], [*steps[1], "DROP TABLE absent"]])

    for db in await asyncio.gather(*(connect(tmp_path / "db", steps) for _ in range(3))):
        marks = await db.execute_fetchall("SELECT n FROM marks")
        await db.close()
        assert marks == [(1,)]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: change(folder, "PRAGMA user_version = 99"), "newer nuke-tui"),
        (lambda folder: change(folder, "UPDATE events SET data = '{' WHERE seq = 2"), "damaged"),
        (lambda folder: change(folder, "DELETE FROM events WHERE seq = 1"), "damaged"),
        (lambda folder: change(folder, "DROP TABLE events"), "no such table"),
        (lambda folder: (folder / "run.db").write_bytes(b"not a database" * 100), "not a database"),
        (lambda folder: (folder / "run.db").write_bytes(b""), "empty"),
    ],
)
def test_a_database_that_cannot_be_read_is_named_and_spares_the_other_runs(repo, finished, damage, cause):
    damage(broken := shutil.copytree(finished, finished.with_name("broken")))

    for command in ("show", "resume"):
        result = repo.run(command, broken.name)
        assert result.code == 2 and cause in result.err and "broken" in result.err
    assert repo.run("show", finished.name).code == 0
    assert len(repo.run("history", "--json").json) == 2


@pytest.mark.parametrize("text", ["", "[]", '{"started": "yesterday"}'])
def test_a_run_with_a_damaged_summary_is_still_listed_and_still_the_latest(repo, finished, text):
    broken = shutil.copytree(finished, finished.with_name("broken"))
    (broken / "summary.json").write_text(text)

    latest, earlier = repo.run("history", "--json").json
    assert (latest["run"], earlier["status"]) == ("broken", "done") and "damaged" in latest["reason"]
    assert "broken" in repo.run("history").out
    assert repo.run("show", "--json").json["run_dir"] == ".nuke/broken"
