"""The conventions of a run that has no scout."""

from nuke_tui.domain.plan import Context, Stack
from nuke_tui.domain.text import lines_of
from nuke_tui.repo.listing import within
from nuke_tui.repo.source import Source, aside

_CHARACTERS = 6000


def as_written(stack: Stack, source: Source) -> Context:
    """The instruction files themselves, which read the same on every machine and in every cycle."""
    guides = (source.texts.get(aside("guide", path), "") for path in stack.instructions)
    return Context(conventions=within((line for text in guides for line in lines_of(text)), _CHARACTERS))
