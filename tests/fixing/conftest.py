import pytest

from tests.support.fixing import PROJECT, use_this_python


@pytest.fixture(autouse=True)
def python_on_the_path(monkeypatch):
    use_this_python(monkeypatch)


@pytest.fixture
def project(empty_repo):
    return empty_repo.commit(PROJECT)
