"""The one way to ask a person. A question and its answer are events, so both survive a restart."""

import getpass
from contextlib import suppress

from nuke_tui.domain.events.run import QuestionAnswered, QuestionAsked
from nuke_tui.domain.findings import numbered
from nuke_tui.domain.questions import Answer, Question
from nuke_tui.store.log import EventLog


class WaitingError(Exception):
    """A person is needed and none is there. The run ends, and `resume --answer` goes on."""


def person() -> str:
    """The name that a person's decisions are recorded under."""
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "the user"


class Questions:
    def __init__(self, log: EventLog, *, attended: bool, yes: bool) -> None:
        self.attended = attended
        self._log = log
        self._yes = yes

    def post(self, question: Question) -> Answer | None:
        """Put the question without waiting. Gives the answer if there is one already."""
        state = self._log.state
        if question.key not in state.questions:
            name = numbered("Q", len(state.questions) + 1)
            self._log.append(QuestionAsked(question=question.model_copy(update={"id": name})))
        if self._yes and question.routine:
            self.answer(question.key, Answer(yes=True, by="--yes"))
        return state.answers.get(question.key)

    async def ask(self, question: Question) -> Answer:
        """Only the caller waits."""
        if self.post(question) is None and not self.attended:
            raise WaitingError(question.title)
        await self._log.until(lambda state: question.key in state.answers)
        return self._log.state.answers[question.key]

    def answer(self, key: str, answer: Answer) -> None:
        if key not in self._log.state.answers:
            self._log.append(QuestionAnswered(key=key, answer=answer))

    def withdraw(self, key: str, why: str) -> None:
        """Close a question whose cause has gone, so that it no longer shows as waiting."""
        self.answer(key, Answer(yes=True, by="nuke-tui", text=why))
