import pytest

from tests.support.endpoint import finding, verdicts
from tests.support.repos import DIVISION


@pytest.fixture
def audit(repo, endpoint):
    """Runs a real audit in which one auditor reports `found`, and the skeptic agrees."""

    def run(*found, flags=()):
        reported = list(found) or [finding(*DIVISION)]
        endpoint.on("auditor", lambda request: {"findings": reported} if request.agent == "behavioral-1" else None)
        endpoint.on("skeptic", verdicts)
        return repo.run("audit", "micro", "--fresh", *endpoint.flags(), *flags)

    return run
