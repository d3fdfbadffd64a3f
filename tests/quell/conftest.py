import pytest

from tests.support.quelling import DIVISION, FAULTY, GOOD, INDEX, fixer, reviewer


@pytest.fixture
def change(empty_repo):
    """One uncommitted fault, in stats.py."""
    return empty_repo.commit(GOOD).write({"stats.py": FAULTY["stats.py"]})


@pytest.fixture
def quell(change, endpoint):
    """Runs `quell` on the change, with an honest reviewer and fixer until a test scripts others."""
    endpoint.on("reviewer", reviewer(DIVISION, INDEX))
    endpoint.on("fixer", fixer(DIVISION, INDEX))
    return lambda *arguments: change.run("quell", *arguments, "--json", "--yes", *endpoint.flags())
