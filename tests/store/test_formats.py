"""What a release stored opens whole. Each `format-N.json.gz` holds its databases as SQL, and is never edited."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from nuke_tui.store.folders import DATABASE
from nuke_tui.store.memory import MEMORY, open_memory


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*.json.gz")), ids=lambda path: path.name)
def stored(request):
    return json.loads(gzip.decompress(request.param.read_bytes()))


def restore(sql, path):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)
    return path


def without_additions(now, then):
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: without_additions(now[key], then[key]) for key in then}
    if isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


@pytest.mark.parametrize("workflow", ["audit", "fix", "sweep", "worker", "collect", "quell"])
def test_a_run_shows_what_it_showed_when_it_was_stored(repo, tmp_path, stored, workflow):
    run = stored["runs"][workflow]
    folder = restore(run["sql"], tmp_path / "run" / DATABASE).parent
    assert without_additions(repo.run("show", folder, "--json").json, run["shown"]) == run["shown"]
    assert run["shown"]["findings"][0]["id"] in repo.run("export", folder, "--format", "html").out


async def test_the_memory_keeps_its_findings_and_readings(tmp_path, stored):
    async with open_memory(restore(stored["memory"], tmp_path / MEMORY)) as memory:
        assert "mean([]) divides by zero" in [entry.finding.title for entry in (await memory.entries.all()).values()]
        assert await memory.readings.all() and await memory.settlements.all()
