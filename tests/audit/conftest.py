import pytest


@pytest.fixture
def audit(repo, endpoint):
    def run(*words, mode="micro"):
        endpoint.requests.clear()
        return repo.run("audit", mode, "--json", *words, *endpoint.flags())

    return run
