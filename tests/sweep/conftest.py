import pytest

from tests.sweep.scripts import FILES


@pytest.fixture
def shop(empty_repo):
    return empty_repo.commit(FILES)
