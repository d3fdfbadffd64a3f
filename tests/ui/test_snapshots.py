"""Each screen at two sizes as text, and each theme as a picture. `--snapshot-update` rewrites them."""

import re
import time

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from nuke_tui.agents.gateway import gateway
from nuke_tui.domain.events.run import QuestionAsked
from nuke_tui.domain.questions import Question
from nuke_tui.engine.preflight import Prepared
from nuke_tui.wiring.launch import Launch
from tests.support.stories import NOON, PLAN, THREE, past_run, unfolding
from tests.support.user import at_home, watching

sizes = pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["80x24", "160x48"])


class Text(SingleFileSnapshotExtension):
    _file_extension = "txt"
    _write_mode = WriteMode.TEXT


class Picture(Text):
    _file_extension = "svg"


@pytest.fixture(autouse=True)
def pinned(monkeypatch):
    """The time zone, the plan, whose estimate moves with every edit of a prompt, and the models on offer."""
    # The process that holds LiteLLM keeps the environment that it starts with, and later tests need the keys.
    gateway()
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        patch.delenv("ANTHROPIC_API_KEY")
        patch.delenv("OPENAI_API_KEY")
        patch.setattr(Launch, "prepare", lambda _: Prepared(PLAN))
        time.tzset()
        yield
    time.tzset()


async def tour(user, snapshot, *stops):
    for name, keys, words in stops:
        await user.press(*keys)
        await user.sees(words)
        assert await user.settled() + "\n" == snapshot(name=name, extension_class=Text)


@sizes
async def test_run(repo, size, snapshot):
    async with unfolding(repo.root) as log, watching(repo.root, log.folder, size) as user:
        await user.sees("F-001", *["Trace"] * (size[0] > 80))
        await tour(
            user,
            snapshot,
            ("live", [], "F-001"),
            ("detail", ["enter"], "Trace"),
            ("filter", ["escape", "/"], "Filter"),
            ("help", ["escape", "?"], "Keys"),
            ("plan", ["escape", "1", "z"], "Planned"),
            ("transcript", ["z", "2", "G", "enter"], "submit"),
        )
        await user.press("escape", "3")
        body = "Every caller checks for an empty list first, and a guard here would hide their mistakes."
        title = "Leave F-001 (high) unfixed, as wontfix?"
        log.append(
            QuestionAsked(
                question=Question(key="k", id="Q-001", kind="wontfix", title=title, body=body, finding="C-001")
            )
        )
        await user.sees("a to answer")
        await tour(user, snapshot, ("question", ["a"], "y ratify"))


@sizes
async def test_home(repo, size, snapshot):
    await past_run(repo.root, name="2027-01-02-120000-everything")
    await past_run(repo.root, THREE[:1], name="2027-01-02-130000-everything", start=NOON + 3600)
    async with at_home(repo.root, size, flags={"model": "openai/scripted"}) as user:
        await user.sees("2 runs", "Estimate")
        await tour(
            user, snapshot, ("runs", [], "Runs"), ("comparison", ["d"], "1 gone"), ("gate", ["escape", "a"], "y run")
        )
        await tour(user, snapshot, ("picker", ["M"], "Analyzers only"))


@pytest.mark.parametrize("theme", ["dark", "light", "high-contrast", "terminal"])
async def test_theme(repo, config, theme, snapshot):
    config(f'theme = "{theme}"')
    async with watching(repo.root, await past_run(repo.root)) as user:
        await user.sees("F-001", "w wontfix")
        await user.settled()
        picture = re.sub(r"terminal-\d+-", "terminal-", user.app.export_screenshot(simplify=True))
    assert picture == snapshot(extension_class=Picture)
