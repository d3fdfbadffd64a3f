"""Reading a gate's output, test by test."""

import re
from collections.abc import Iterator

from nuke_tui.domain.checks import WHOLE, Check
from nuke_tui.domain.text import one_line
from nuke_tui.repo.processes import Ran
from nuke_tui.repo.secrets import Masker
from nuke_tui.resources import table

_TAIL_CHARACTERS = 6000
_LEAD_IN = 200
_LONGEST_LINE = 2000
_PASSING = re.compile(r"^(PASSED |\s*(ok \d+|[✔✓]) ).*\n", re.MULTILINE)
_TAP_NOISE = re.compile(r"^\s*# Subtest: .*\n|^\s*---\n\s*duration_ms: .*\n(\s*type: .*\n)?\s*\.\.\.\n", re.MULTILINE)


def _matches(kind: str, output: str) -> Iterator[re.Match[str]]:
    for pattern in table("fixing")["output"][kind]:
        yield from re.finditer(pattern, output, re.MULTILINE)


def _names(kind: str, output: str) -> list[str]:
    return [one_line(" ".join(match.groups()), 300) for match in _matches(kind, output)]


def tail(output: str) -> str:
    """What explains a failure: the output without its passing tests, cut to its first failure and its end."""
    text = _TAP_NOISE.sub("", _PASSING.sub("", output)).strip()
    if len(text) <= _TAIL_CHARACTERS:
        return text
    head, foot = _TAIL_CHARACTERS // 3, len(text) - _TAIL_CHARACTERS * 2 // 3
    # Warnings can fill the top of the output, and a table of coverage its end.
    first = min((match.start() for match in _matches("failed", text)), default=foot)
    start = max(0, min(first - _LEAD_IN, foot - head)) if first < foot else 0
    return "(cut)\n" * bool(start) + f"{text[start : start + head]}\n(cut)\n{text[foot:]}"


def read_check(prefix: str, kind: str, command: str, ran: Ran, masker: Masker) -> Check:
    """Blocking. The exit code decides whether it failed, and the output only says where."""
    output = "\n".join(line[:_LONGEST_LINE] for line in masker.mask(ran.output).split("\n"))
    passed = _names("passed", output) if kind == "test" else []
    failures, missing = [], None
    if ran.code != 0:
        named = _names("failed", output) if kind == "test" else _names("complaints", output)
        # One that was stopped or crashed has not reached all its tests, whatever it named on the way.
        ended = ran.code is not None and 0 < ran.code < 126
        failures = named if named and (ended or ran.code == len(named)) else [WHOLE]
        rules = table("fixing")["output"]
        some_passed = passed or any(int(count) > len(failures) for count in re.findall(rules["count"], output))
        missing = None if some_passed else re.search(rules["missing"], output)
    return Check(
        prefix=prefix,
        kind=kind,
        command=command,
        code=ran.code,
        failures=failures,
        passed=passed,
        missing=one_line(missing[0], 200) if missing else "",
        output=tail(output),
    )
