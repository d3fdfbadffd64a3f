import pytest

from nuke_tui.domain.events.run import QuestionAnswered, QuestionAsked
from nuke_tui.domain.questions import Answer, Question
from nuke_tui.engine.questions import person
from nuke_tui.ui.dialogs import question as dialog
from nuke_tui.ui.screens import run as run_screen
from tests.support.stories import unfolding
from tests.support.user import watching


def claim(number):
    title, body = f"Leave F-00{number} unfixed?", "Callers check first."
    question = Question(
        key=str(number), id=f"Q-00{number}", kind="wontfix", title=title, body=body, finding=f"C-00{number}"
    )
    return QuestionAsked(question=question)


@pytest.fixture
async def log(repo):
    async with unfolding(repo.root) as log:
        yield log


async def test_one_wontfix_is_refused_and_the_next_ratified_with_an_edited_argument(repo, log):
    log.append(claim(1))
    log.append(claim(2))
    await log.flush()
    async with watching(repo.root, log.folder) as user:
        await user.sees("Leave F-001 unfixed?", "return total / len(values)", "Callers check first.", "y ratify")
        await user.press("enter", "n")
        await user.sees("Leave F-002 unfixed?", "y ratify")
        await user.press("e", *"Never empty.", "enter")
        await user.sees("Never empty.")
        await user.press("y")
    await log.refresh()
    assert log.state.answers == {
        "1": Answer(yes=False, by=person()),
        "2": Answer(yes=True, by=person(), text="Never empty."),
    }


async def test_a_question_rings_and_waits_while_the_person_is_typing(repo, log, monkeypatch):
    monkeypatch.setattr(run_screen, "STILL_SECONDS", 3600)
    async with watching(repo.root, log.folder) as user:
        bells = []
        user.app.bell = lambda: bells.append(user.app.title)
        await user.sees("F-001")
        await user.press("j")
        log.append(claim(1))
        await user.sees("a to answer", "Leave F-001 unfixed?")
        await user.press("y", "a", "escape")
        await log.refresh()
        assert (log.state.answers, bells) == ({}, ["audit needs you · repo · nuke-tui"])
        await user.press("a", "y")
    await log.refresh()
    assert log.state.answers["1"].yes


async def test_a_question_that_has_just_opened_by_itself_takes_no_key(repo, log, monkeypatch):
    monkeypatch.setattr(dialog, "DEAF_SECONDS", 3600)
    async with watching(repo.root, log.folder) as user:
        log.append(claim(1))
        await user.sees("Q-001 · WONTFIX")
        await user.press("y", "n", "e")
    await log.refresh()
    assert log.state.answers == {}


async def test_a_question_that_is_answered_elsewhere_closes(repo, log):
    async with watching(repo.root, log.folder) as user:
        log.append(claim(1))
        await user.sees("Q-001 · WONTFIX")
        log.append(QuestionAnswered(key="1", answer=Answer(yes=True, by="a colleague")))
        await user.no_longer_sees("Leave F-001")
