import threading

import pytest

from tests.support.user import flags_for


@pytest.fixture(autouse=True)
def surroundings(monkeypatch, endpoint):
    """The picker asks for Ollama's models, and must ask nobody but the scripted endpoint."""
    monkeypatch.setenv("OLLAMA_API_BASE", endpoint.url)
    for name in ("NO_COLOR", "VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def flags(endpoint):
    return flags_for(endpoint)


@pytest.fixture
def held(endpoint):
    """The first behavioral auditor does not answer until this is set."""
    release = threading.Event()
    endpoint.on("*", lambda request: (request.agent == "behavioral-1" and release.wait() and None) or None)
    yield release
    release.set()
