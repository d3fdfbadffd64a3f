"""TEST-EDITED: a change that may make the tests ask for less. It blocks until someone else ratifies it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from nuke_tui.domain.changes import hunks_between
from nuke_tui.domain.checks import GateResult
from nuke_tui.domain.findings import Finding, Site
from nuke_tui.domain.record import Record
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.text import some
from nuke_tui.repo.commits import Commits
from nuke_tui.repo.packing import is_test
from nuke_tui.resources import table
from nuke_tui.settings.decoding import decode

TEST_EDITED = "TEST-EDITED"


class Weakening(Record):
    path: str
    how: str

    def __str__(self) -> str:
        return f"{self.path}: {self.how}"


def weakenings(commits: Commits, old: str, new: str, *, frozen: bool = False) -> list[Weakening]:
    """Blocking. Adding tests is none, unless the tests are `frozen`."""
    found = []
    for path in commits.changed(old, new):
        before, after = (None if (data := commits.read(at, path)) is None else decode(data) for at in (old, new))
        reasons = ["the tests are frozen"] if frozen and is_test(path) else ways_weakened(path, before, after)
        found += [Weakening(path=path, how=how) for how in dict.fromkeys(reasons)]
    return found


def or_gone(found: list[Weakening], result: GateResult) -> list[Weakening]:
    """Tests can also stop running with no edit to them, which a harmless edit to another must not hide."""
    edited = {edit.path for edit in found}
    if not (gone := [name for name in result.gone if name.partition("::")[0] not in edited]):
        return found
    return [*found, Weakening(path=gone[0].partition("::")[0], how=f"no longer run: {some(gone)}")]


def ways_weakened(path: str, before: str | None, after: str | None) -> Iterator[str]:
    rules = table("fixing")["tests"]
    if posixpath.basename(path) in rules["hooks"]:
        yield "it can change how every test runs"
    elif not is_test(path):
        if len(re.findall(rules["inline"], after or "")) < len(re.findall(rules["inline"], before or "")):
            yield "a test inside it was removed"
    elif after is None:
        yield "it was deleted"
    elif before is None:
        if re.search(rules["silences"], after):
            yield "it keeps other tests from running"
    else:
        old, new = ([line.rstrip() for line in text.split("\n") if line.strip()] for text in (before, after))
        for hunk in hunks_between(old, new):
            removed = [line for line in old[hunk.old_start : hunk.old_end] if not re.match(rules["imports"], line)]
            added = [line for line in new[hunk.new_start : hunk.new_end] if not re.match(rules["imports"], line)]
            code = [line for line in added if not re.match(r"\s*(# |//)", line)]
            if removed:
                yield "lines of a test were changed or removed"
            elif any(re.search(f"{rules['skips']}|{rules['silences']}", line) for line in code):
                yield "a test is skipped"
            elif code and not _is_new_test(code, old[hunk.old_end : hunk.old_end + 1]):
                yield "lines were put into a test"
        names = Counter(re.findall(rules["definitions"], before))
        if any(name in names for name in Counter(re.findall(rules["definitions"], after)) - names):
            yield "a test was replaced by another of its name"


def _is_new_test(added: list[str], following: list[str]) -> bool:
    """Whole new definitions, which take in none of the lines that follow; or nothing but assertions."""
    rules = table("fixing")["tests"]
    if all(re.match(rules["assertions"], line) for line in added):
        return True
    depth = len(added[0]) - len(added[0].lstrip())
    swallows = any(len(line) - len(line.lstrip()) > depth for line in following)
    return bool(re.match(rules["openings"], added[0])) and not swallows and not added[-1].lstrip().startswith("@")


def as_finding(edits: list[Weakening], key: str, number: int = 0) -> Finding:
    """The entry that an adjudicator rules on: to confirm it is to block the change, and to reject it is to ratify."""
    return Finding(
        key=key,
        id=key,
        round=number,
        authors=["gates"],
        lens="tests",
        severity=Severity.HIGH,
        justification="A weaker test can turn a gate green while the fault stays.",
        title=f"{TEST_EDITED}: {edits[0]}",
        sites=[Site(path=path, line=1, quote=TEST_EDITED) for path in dict.fromkeys(edit.path for edit in edits)],
        trace=list(map(str, edits)),
        fix="Leave the tests as they were, and change the code.",
        refutation="The test may have pinned the very behaviour that is the fault.",
        labels=[TEST_EDITED],
    )
