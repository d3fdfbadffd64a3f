from contextlib import AsyncExitStack

import pytest

from nuke_tui.domain.plan import Gate
from nuke_tui.engine.fixing.gates import Gates
from nuke_tui.engine.fixing.workshop import Workshop
from nuke_tui.engine.questions import Questions
from nuke_tui.engine.run import Run
from nuke_tui.settings.schema import Settings
from nuke_tui.store.folders import new_run_folder
from nuke_tui.store.log import EventLog
from tests.support.fixing import PROJECT, use_this_python


@pytest.fixture(autouse=True)
def python_on_the_path(monkeypatch):
    use_this_python(monkeypatch)


@pytest.fixture
def project(empty_repo):
    return empty_repo.commit(PROJECT)


@pytest.fixture
async def run_in():
    """Opens a run with no workflow on a repository, for the machine's parts."""
    async with AsyncExitStack() as held:

        async def opened(repo, yes=True, **settings):
            log = await held.enter_async_context(await EventLog.open(new_run_folder(repo.root, "parts"), owner=True))
            run = Run(repo.root, log, Settings(**settings), {}, Questions(log, attended=False, yes=yes))
            await held.enter_async_context(run.cleanup)
            return run

        yield opened


@pytest.fixture
def gates_in(run_in):
    async def opened(repo, *gates, no_sandbox=False, **settings):
        shop = await Workshop.open(await run_in(repo, **settings), [Gate(**g) for g in gates], no_sandbox=no_sandbox)
        return Gates(shop)

    return opened
