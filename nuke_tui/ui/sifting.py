"""Filtering, sorting and grouping the ledger."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import groupby
from typing import Any

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.findings import Finding, Severity, Verdict
from nuke_tui.domain.ranking import importance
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

    def keeps_order(self, before: Mapping[str, Finding], after: Mapping[str, Finding], stale: Collection[str]) -> bool:
        """Whether both give the same entries. Finding that out is far quicker than sorting a large ledger again."""
        if len(before) != len(after):
            return False
        measures = (SORTS[self.sort], GROUPINGS[self.grouping], parse_filter(self.query, stale))
        revised = ((old, new) for old, new in zip(before.values(), after.values(), strict=True) if old is not new)
        return all(measure(old) == measure(new) for old, new in revised for measure in measures)

    def entries(self, findings: Iterable[Finding], stale: Collection[str] = ()) -> list[str | Heading]:
        """The keys in order. Groups come in the order of their first findings."""
        wanted = filter(parse_filter(self.query, stale), findings) if self.query else findings
        ordered = sorted(wanted, key=SORTS[self.sort])
        if not self.grouping:
            return [finding.key for finding in ordered]
        name_of = GROUPINGS[self.grouping]
        places = {name: at for at, name in enumerate(dict.fromkeys(map(name_of, ordered)))}
        entries: list[str | Heading] = []
        for name, members in groupby(sorted(ordered, key=lambda finding: places[name_of(finding)]), name_of):
            keys = [finding.key for finding in members]
            entries += [Heading(f"{name} ({len(keys)})"), *keys]
        return entries


def following(current: str, options: Iterable[str]) -> str:
    names = list(options)
    return names[(names.index(current) + 1) % len(names)]
