"""What a run asks a person."""

from typing import Literal

from nuke_tui.domain.record import Record

QuestionKind = Literal["plan", "commands", "blast-radius", "wontfix", "conflict"]


class Question(Record):
    key: str
    """Names what is asked, so that a resumed run finds its earlier answer."""
    kind: QuestionKind
    title: str
    body: str = ""
    finding: str | None = None
    """The key of the finding that it is about."""
    routine: bool = False
    """Whether `--yes` may approve it."""
    id: str = ""


class Answer(Record):
    yes: bool
    by: str
    text: str = ""
