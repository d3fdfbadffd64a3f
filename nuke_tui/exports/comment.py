"""Markdown for a pull request's comment, or a job's summary."""

from nuke_tui.domain import describe
from nuke_tui.domain.state import State
from nuke_tui.exports.overview import Overview, marks
from nuke_tui.resources.templates import render

MAX_BYTES = 65_000
"""GitHub refuses a comment of over 65,536 characters."""
_MOST_LISTED = 50


def comment(state: State) -> str:
    """Too long a comment loses the details of its least findings, and then their rows. It says how many."""
    overview = Overview(state)
    sizes = [(_MOST_LISTED, detailed) for detailed in (20, 15, 10, 5, 2, 0)] + [(20, 0), (5, 0), (0, 0)]
    values = {"state": state, "overview": overview, "describe": describe, "marks": marks}
    texts = (render("exports/comment.md", listed=listed, detailed=detailed, **values) for listed, detailed in sizes)
    return next(text for text in texts if len(text.encode()) <= MAX_BYTES)
