import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.endpoint import Endpoint
from tests.support.repos import STATS, Repo

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Set before the first test, because the process that holds LiteLLM keeps the environment that it started with.
for name in [name for name in os.environ if name.startswith(("NUKE_", "GIT_", "GITHUB_")) or name.endswith("_API_KEY")]:
    del os.environ[name]
os.environ |= {"OPENAI_API_KEY": "test", "ANTHROPIC_API_KEY": "test", "NO_PROXY": "127.0.0.1,localhost"}
os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


@pytest.fixture(autouse=True)
def user_folders(tmp_path, monkeypatch):
    for kind in ("CONFIG", "STATE", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))
    monkeypatch.setenv("NUKE_RETRY_WAIT", "0")


@pytest.fixture
def config(tmp_path):
    """Writes the user's config.toml."""
    path = tmp_path / "config" / "nuke-tui" / "config.toml"
    path.parent.mkdir(parents=True)

    def write(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def endpoint():
    endpoint = Endpoint()
    yield endpoint
    endpoint.close()
    assert not endpoint.crashes


@pytest.fixture
def empty_repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture
def repo(empty_repo):
    return empty_repo.commit({"stats.py": STATS})


@pytest.fixture(params=["openai/scripted", "anthropic/claude-sonnet-5-5"], ids=["openai", "anthropic"])
def model(request):
    """A model's name in each wire format."""
    return request.param


def pytest_sessionfinish(session):
    """CI installs every program that a test needs, so there a skip is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = 1
