"""What a run that reads and judges is likely to take."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nuke_tui.agents.catalog import Model
from nuke_tui.domain.batches import MAX_CANDIDATES
from nuke_tui.domain.plan import Estimate, Wave
from nuke_tui.domain.text import tokens_in
from nuke_tui.domain.usage import Usage

FIXED_CHARACTERS = 11_000
"""An auditor's tools and system text."""
_TASK_TOKENS = 120
_MARKS = 1.03
"""Line numbers and file tags."""
_TOOL_RESULT_TOKENS = 3000
_OUTPUT_TOKENS_A_SECOND = 70
_PROVED_SHARE, _PROOF_TOKENS = 0.5, 5000
_RUNS_TO_CALIBRATE = 3


class _Habits(NamedTuple):
    """How a model behaves, at one end of the band."""

    turns: int
    reply_tokens: int
    reply_per_token_read: float
    candidates_per_kloc: float
    other_tokens: int
    """Recon and the spec."""


_TERSE = _Habits(turns=1, reply_tokens=600, reply_per_token_read=0.04, candidates_per_kloc=1.5, other_tokens=12_000)
_THOROUGH = _Habits(turns=3, reply_tokens=6000, reply_per_token_read=0.25, candidates_per_kloc=12, other_tokens=160_000)


def _usage(model: Model, calls: float, fresh: float, cached: float, output: float) -> Usage:
    cost = model.prices and model.prices.cost(fresh + cached, output, cached, written=fresh * model.cache_marks)
    return Usage(
        calls=math.ceil(calls),
        input_tokens=round(fresh + cached),
        cached_tokens=round(cached),
        output_tokens=round(output),
        cost_usd=cost,
    )


def _reading(wave: Wave, model: Model, habits: _Habits, cache: bool, times: float, extra: int) -> Usage:
    readers, fixed = Counter(name for seat in wave.seats for name in seat.packs), tokens_in(FIXED_CHARACTERS)
    calls = fresh = repeated = output = 0.0
    for pack in wave.packs:
        seats, size = readers[pack.id], tokens_in(pack.size + extra * (pack.kind == "code")) * _MARKS
        calls += seats * habits.turns
        fresh += size + seats * (_TASK_TOKENS + (habits.turns - 1) * _TOOL_RESULT_TOKENS)
        repeated += seats * habits.turns * (size + fixed) - size
        output += seats * (habits.reply_tokens + size * habits.reply_per_token_read)
    fresh, cached = (fresh + fixed, max(0, repeated - fixed)) if cache else (fresh + repeated, 0)
    return _usage(model, calls * times, fresh * times, cached * times, output * times)


def _judging(wave: Wave, model: Model, habits: _Habits, times: float, proofs: bool) -> Usage:
    kloc = sum(pack.lines for pack in wave.packs if pack.kind == "code") / 1000
    candidates = (1 + kloc) * habits.candidates_per_kloc * math.sqrt(times)
    provers = candidates * _PROVED_SHARE * proofs
    calls = (math.ceil(candidates / MAX_CANDIDATES) + provers + 4) * habits.turns
    other = habits.other_tokens + provers * _PROOF_TOKENS * habits.turns
    return _usage(model, calls, candidates * 1200 * habits.turns + other * 0.8, 0, candidates * 400 + other * 0.2)


def estimate_run(
    wave: Wave,
    reader: Model,
    judge: Model,
    waves: tuple[float, float],
    jobs: int,
    *,
    extra: int = 0,
    proofs: bool = False,
    past: Sequence[float] = (),
) -> Estimate:
    """`waves` is the band for all reading, in first waves. `extra` is the characters that each pack comes with.

    `past` holds, for earlier runs, what each took divided by what was expected of it.
    """

    def whole(habits: _Habits, times: float, cache: bool) -> Usage:
        return _reading(wave, reader, habits, cache, times, extra) + _judging(wave, judge, habits, times, proofs)

    cache = bool(reader.cache)
    low, high = whole(_TERSE, waves[0], cache), whole(_THOROUGH, waves[1], cache)
    expected = math.sqrt(low.tokens * high.tokens)
    down = up = 1.0
    if len(past) >= _RUNS_TO_CALIBRATE:
        # The top also sets the default budget, so a few cheap runs may lower it only so far.
        up = max(0.5, 1.5 * max(past) * expected / high.tokens)
        down = min(0.7 * min(past) * expected, high.tokens * up) / low.tokens

    def seconds(usage: Usage, chain: float) -> int:
        each = 3 + usage.output_tokens / usage.calls / _OUTPUT_TOKENS_A_SECOND
        return round(each * (usage.calls / jobs + chain))

    known = low.cost_usd is not None and high.cost_usd is not None
    return Estimate(
        first_input=_reading(wave, reader, _TERSE, False, 1, extra).input_tokens,
        calls=(low.calls, high.calls),
        tokens=(round(low.tokens * down), round(high.tokens * up)),
        usd=(low.spent("usd") * down, high.spent("usd") * up) if known else None,
        seconds=(seconds(low, 4), seconds(high, 12 * waves[1])),
        expected=round(expected),
        cache_saving=whole(_THOROUGH, waves[1], False).tokens / high.tokens,
        calibrated_by=len(past) if len(past) >= _RUNS_TO_CALIBRATE else 0,
    )
