"""GitHub Actions' workflow commands, which put a finding beside its line in a pull request."""

from collections import Counter
from collections.abc import Iterator

from nuke_tui.domain.state import State
from nuke_tui.domain.text import one_line, plain
from nuke_tui.exports.overview import Overview, level, marks

_MOST_OF_A_KIND = 10
"""What GitHub shows for one step. The job summary has the rest."""
_DATA = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(state: State) -> Iterator[str]:
    overview = Overview(state)
    given: Counter[str] = Counter()
    if overview.caveats:
        kind = "warning" if overview.whole else "error"
        given[kind] += 1
        yield _command(kind, overview.caveats, title=f"nuke-tui {state.workflow}: {overview.headline}")
    for finding in overview.standing:
        kind = level(finding.severity).replace("note", "notice")
        given[kind] += 1
        if given[kind] <= _MOST_OF_A_KIND:
            title = " · ".join((finding.id, finding.severity, *marks(finding)))
            lines = [finding.title, f"Fix: {finding.fix}"]
            yield _command(kind, lines, file=finding.path, line=str(finding.line), title=title)


def _command(kind: str, lines: list[str], **properties: str) -> str:
    named = ",".join(f"{name}={plain(value).translate(_PROPERTY)}" for name, value in properties.items())
    message = "\n".join(one_line(line, 1000) for line in lines)
    return f"::{kind} {named}::{message.translate(_DATA)}"
