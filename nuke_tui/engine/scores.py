"""A run's scorecard, as every report gives it."""

from nuke_tui.domain.coverage import lenses_run
from nuke_tui.domain.scorecard import Score, scorecard
from nuke_tui.domain.state import State
from nuke_tui.repo.packing import is_test


def scores_of(state: State) -> list[Score]:
    """Empty where no model read through a lens."""
    plan, ran = state.plan, lenses_run(state)
    if not (ran and plan.models):
        return []
    return scorecard(ran, state.findings.values(), plan.lines, has_tests=any(map(is_test, plan.files)))
