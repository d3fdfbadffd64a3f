"""Finding a quote in a file."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

# The marks that packs and tools put before a line, which a model may copy along with it.
_MARK = re.compile(r"^\s*(?:\d+\+?|-)\|", re.MULTILINE)


def squeeze(text: str) -> str:
    return "".join(text.split())


def occurrences(text: str, content: str) -> int:
    return squeeze(content).count(squeeze(text)) if text.strip() else 0


@lru_cache(32)
def _index(lines: tuple[str, ...]) -> tuple[list[str], str, list[int]]:
    """The squeezed lines, all of them as one text, and where each ends in it."""
    squeezed = [squeeze(line) for line in lines]
    return squeezed, "".join(squeezed), list(accumulate(map(len, squeezed)))


def places(quote: str, lines: Sequence[str], near: int) -> list[tuple[int, int]]:
    """The first and last line of each place that holds the quote, likeliest first. White space does not count."""
    squeezed, content, ends = _index(tuple(lines))
    for wanted in (squeeze(quote), squeeze(_MARK.sub("", quote))):
        found = [
            (bisect_right(ends, match.start()) + 1, bisect_right(ends, match.end() - 1) + 1)
            for match in (re.finditer(re.escape(wanted), content) if wanted else ())
        ]
        if found:
            # A line that is the quote beats one that only contains it, unless the author pointed at the latter.
            return sorted(
                found,
                key=lambda place: (
                    not place[0] <= near <= place[1],
                    "".join(squeezed[place[0] - 1 : place[1]]) != wanted,
                    abs(place[0] - near),
                ),
            )
    return []


def locate(quote: str, lines: Sequence[str], near: int) -> tuple[int, int] | None:
    return next(iter(places(quote, lines, near)), None)
