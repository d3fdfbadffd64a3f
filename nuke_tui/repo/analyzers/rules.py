"""What an analyzer says of a hit. The words are data, in `references/`."""

import re
from functools import lru_cache

from nuke_tui.domain.findings import Candidate, Site
from nuke_tui.domain.record import Record
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.text import MASK, lines_of
from nuke_tui.repo.packing import is_test
from nuke_tui.resources import table

_QUOTE_CHARACTERS = 300
_lines = lru_cache(maxsize=8)(lines_of)


class Rule(Record):
    lens: str
    severity: Severity
    why: str
    fix: str
    unless: str
    """When a hit is no fault."""
    in_tests: bool = False
    """Tests do wrong things on purpose, so most rules leave them alone."""
    skip: str = ""
    """A pattern for hits that are known to be harmless."""

    def applies(self, path: str, evidence: str) -> bool:
        # Masking makes different values look equal, and may break the syntax around them.
        if MASK in evidence and self.lens != "security":
            return False
        return (self.in_tests or not is_test(path)) and not (self.skip and re.search(self.skip, evidence))

    def candidate(self, title: str, sites: list[Site], trace: list[str]) -> Candidate:
        return Candidate(
            lens=self.lens,
            severity=self.severity,
            justification=self.why,
            title=title,
            sites=sites,
            trace=trace,
            fix=self.fix,
            refutation=self.unless,
        )


def named_rule(name: str) -> Rule:
    return Rule.model_validate(table("analyzers")[name])


def site_at(texts: dict[str, str], path: str, line: int) -> Site:
    """A tool may point at a blank line or past the end; the site is then the last line of text before it."""
    lines = _lines(texts[path])
    filled = (number for number in range(min(line, len(lines)), 0, -1) if lines[number - 1].strip())
    line = next(filled, 0) or next(number for number, text in enumerate(lines, 1) if text.strip())
    return Site(path=path, line=line, quote=lines[line - 1].strip()[:_QUOTE_CHARACTERS])
