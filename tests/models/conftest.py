import asyncio

import pytest

from nuke_tui.wiring.drive import drive
from tests.support.runs import open_audit


@pytest.fixture
def audit(repo, endpoint):
    """A micro audit through the command line."""

    def run(*arguments, model="openai/scripted"):
        return repo.run("audit", "micro", "--json", *endpoint.flags(model), *arguments)

    return run


@pytest.fixture(params=["whole", "streamed"])
def any_audit(request, repo, endpoint, model, audit):
    """The same in each wire format, and watched as well, so that every reply is streamed."""

    async def watched():
        await drive(await open_audit(repo, endpoint, model, watched=True))

    def run():
        if request.param == "whole":
            return audit(model=model)
        asyncio.run(watched())
        assert all(sent.body["stream"] for sent in endpoint.requests)
        return repo.run("show", "--json")

    return run
