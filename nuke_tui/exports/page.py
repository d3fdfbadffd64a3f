"""One HTML file that needs nothing else: it has no script, and its own policy forbids it to load anything."""

from dataclasses import replace
from datetime import UTC, datetime

from nuke_tui.domain import describe
from nuke_tui.domain.scorecard import FORMULA
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.state import State
from nuke_tui.domain.text import plain
from nuke_tui.engine.scores import scores_of
from nuke_tui.exports.excerpts import excerpts
from nuke_tui.exports.overview import Overview, marks
from nuke_tui.resources.markdown import CODE_SPAN
from nuke_tui.resources.templates import render


def page(state: State, texts: dict[str, str]) -> str:
    """`texts` are the run's frozen files, whose secrets are masked."""
    findings, overview = state.findings.values(), Overview(state)
    # A fix that is yet to be merged leaves the fault in the commit that is scored.
    unfixed = {one.key: one.model_copy(update={"decision": None}) for one in overview.unapplied}
    html = render(
        "exports/report.html",
        state=state,
        overview=overview,
        describe=describe,
        marks=marks,
        code_spans=CODE_SPAN.split,
        severities=list(Severity),
        started=f"{datetime.fromtimestamp(state.started, UTC):%Y-%m-%d %H:%M} UTC",
        scores=scores_of(replace(state, findings=state.findings | unfixed)),
        formula=FORMULA,
        excerpts=excerpts((site for finding in findings for site in finding.sites), texts),
    )
    return plain(html)
