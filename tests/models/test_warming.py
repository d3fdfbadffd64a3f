import pytest

from nuke_tui.agents.gateway import gateway
from nuke_tui.wiring import warming
from nuke_tui.wiring.launch import Launch


@pytest.fixture
def steps(monkeypatch):
    """Notes when the model process is asked for ahead of a call, and when a plan is made."""
    steps, prepare = [], Launch.prepare
    monkeypatch.setattr(warming, "gateway", lambda: steps.append("warm") or gateway())
    monkeypatch.setattr(Launch, "prepare", lambda launch: steps.append("plan") or prepare(launch))
    return steps


def test_the_model_process_starts_before_a_first_plan_and_not_for_an_audit_from_memory(repo, endpoint, steps):
    assert repo.run("audit", "micro", *endpoint.flags()).code == 0
    assert steps[:2] == ["warm", "plan"]
    steps.clear()
    assert repo.run("audit", "micro", *endpoint.flags()).code == 0
    assert steps == ["plan"]


@pytest.mark.parametrize("word", ["changed", "plan", "--no-model"])
def test_the_model_process_does_not_start_with_nothing_to_read(repo, endpoint, steps, word):
    assert repo.run("audit", word, *endpoint.flags()).code == 0
    assert steps == ["plan"]
