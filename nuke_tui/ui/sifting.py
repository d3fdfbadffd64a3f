"""Filtering, sorting and grouping the ledger."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.measure import Measure
from nuke_tui.domain.ranking import importance
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.state import State
from nuke_tui.ui.widgets.rows import Heading

Test = Callable[[Finding], bool]
SORTS: dict[str, Callable[[Finding], tuple[Any, ...]]] = {
    "importance": importance,
    "place": lambda finding: (finding.path, finding.line),
    "id": lambda finding: ("FUCR".find(finding.id[0]), len(finding.id), finding.id),
}
GROUPINGS: dict[str, Callable[[Finding], str]] = {
    "": lambda _: "",
    "file": lambda finding: finding.path,
    "lens": lambda finding: finding.lens,
}
_STATES = ("open", "fixed", "wontfix", "false-positive", "deferred", "below-floor", "frozen", "stale", *Verdict)


def _named(start: str, names: Iterable[str], field: str) -> list[str]:
    names = list(names)
    if fitting := [name for name in names if name.startswith(start)]:
        return fitting
    raise NukeError(f"{field}: takes {', '.join(names)}.")


def _test(field: str, value: str, stale: Collection[str]) -> Test:
    if field == "sev":
        named = Severity(_named(value.removesuffix("+"), Severity, field)[0])
        return lambda f: f.severity is named or (value.endswith("+") and f.severity.at_least(named))
    if field == "lens":
        return lambda f: f.lens.startswith(value)
    if field == "path":
        return lambda f: any(value in path or fnmatchcase(path, value) for path in map(str.lower, f.paths))
    states = tuple(_named(value, _STATES, field))
    return lambda f: (
        f.verdict in states or f.disposition.lower().startswith(states) or ("stale" in states and f.key in stale)
    )


def _term(word: str, stale: Collection[str]) -> Test:
    if word.startswith("-") and len(word) > 1:
        unwanted = _term(word[1:].lstrip("-") or "-", stale)
        return lambda finding: not unwanted(finding)
    field, colon, values = word.partition(":")
    if not colon or field not in ("sev", "lens", "path", "is"):
        return lambda f: word in " ".join([f.id, f.title, f.sites[0].place, f.lens, f.symbol, *f.labels]).lower()
    tests = [_test(field, value, stale) for value in values.split(",") if value]
    return lambda finding: not tests or any(test(finding) for test in tests)


def parse_filter(query: str, stale: Collection[str] = ()) -> Test:
    """Every word must hold. A comma gives alternatives, and a leading minus negates."""
    terms = [_term(word, stale) for word in query.lower().split()]
    return lambda finding: all(term(finding) for term in terms)


@dataclass(frozen=True)
class Sieve:
    query: str = ""
    sort: str = "importance"
    grouping: str = ""


class Sifter:
    """Keeps each order between calls, since sorting what is nearly sorted takes a fraction of the time."""

    def __init__(self) -> None:
        self._filed: dict[str, int] = {}
        self._ranks = {name: Measure(partial(self._rank, measure)) for name, measure in SORTS.items()}
        self._orders: dict[str, list[str]] = {name: [] for name in SORTS}
        self._groups = {name: Measure(measure) for name, measure in GROUPINGS.items()}
        self._filter = lru_cache(1)(lambda query, stale: Measure(parse_filter(query, stale)))

    def _rank(self, measure: Callable[[Finding], tuple[Any, ...]], finding: Finding) -> tuple[Any, ...]:
        return *measure(finding), self._filed.setdefault(finding.key, len(self._filed))

    def entries(self, sieve: Sieve, state: State, stale: frozenset[str]) -> list[str | Heading]:
        """The keys in order. Groups come in the order of their first findings."""
        keys = self._orders[sieve.sort]
        keys += islice(state.findings, len(keys), None)
        keys.sort(key=self._ranks[sieve.sort](state).__getitem__)
        if sieve.query:
            keys = list(filter(self._filter(sieve.query, stale)(state).get, keys))
        if not sieve.grouping:
            return list(keys)
        names, groups = self._groups[sieve.grouping](state), defaultdict(list)
        for key in keys:
            groups[names[key]].append(key)
        entries: list[str | Heading] = []
        for name, members in groups.items():
            entries += [Heading(f"{name} ({len(members)})"), *members]
        return entries


def following(current: str, options: Iterable[str]) -> str:
    names = list(options)
    return names[(names.index(current) + 1) % len(names)]
