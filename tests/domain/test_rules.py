from hypothesis import given
from hypothesis import strategies as st

from nuke_tui.domain.batches import MAX_CANDIDATES, MAX_FILES, fill_batches
from nuke_tui.domain.comparison import pair_up
from nuke_tui.domain.findings import Finding, Verdict
from nuke_tui.domain.modes import Mode
from nuke_tui.domain.ranking import by_cause, by_report, ranked
from nuke_tui.domain.scorecard import scorecard
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.spec import disjoint_groups
from nuke_tui.domain.waves import Tally, area_count, first_seats, later_seats
from nuke_tui.resources.lenses import all_lenses
from tests.support.endpoint import finding

LENSES = all_lenses()


@st.composite
def ledgers(draw, most=60):
    places = st.tuples(st.integers(0, 12), st.integers(1, 6), st.sampled_from(Severity), st.sampled_from(LENSES))
    return [
        Finding(
            **finding(f"f{file}", line, f"q{line}", f"t{n}", severity, lens.name),
            key=f"C-{n}",
            id="",
            round=1,
            authors=[],
        )
        for n, (file, line, severity, lens) in enumerate(draw(st.lists(places, max_size=most)))
    ]


@given(ledgers())
def test_batches_hold_every_candidate_once_in_order_and_within_their_limits(findings):
    batches = fill_batches(findings)

    flat = [one for batch in batches for one in batch]
    assert sorted(one.key for one in flat) == sorted(one.key for one in findings)
    assert [(one.path, one.line) for one in flat] == sorted((one.path, one.line) for one in findings)
    assert all(len(batch) <= MAX_CANDIDATES and len({one.path for one in batch}) <= MAX_FILES for batch in batches)


def test_one_fault_that_two_seats_place_far_apart_meets_one_skeptic():
    def entry(line, title, author):
        return Finding(**finding("a.py", line, "q", title), key=title, id="", round=1, authors=[author])

    others = [entry(line, f"t{line}", "quality") for line in range(10, 40)]
    first = entry(1, "is_valid raises TypeError for a string hash_id", "security")
    last = entry(900, "is_valid and expand raise TypeError for a string hash_id", "behavioral")

    assert fill_batches([*others, last, first])[0][:2] == [first, last]


@given(st.sampled_from(Mode), st.integers(1, 600), st.integers(1, 200_000))
def test_a_first_wave_keeps_its_cap_and_gives_every_lens_every_pack(mode, files, lines):
    areas = [[f"{n}a", f"{n}b"] for n in range(area_count(mode, files, lines))]

    seats = first_seats(mode, LENSES, areas, ["web", "ai"])

    assert len({seat.name for seat in seats}) == len(seats) <= (mode.rules.seat_cap or len(seats))
    for lens in LENSES:
        assert {pack for seat in seats if lens.name in seat.lenses for pack in seat.packs} == set().union(*areas)


@given(st.sampled_from(Mode), st.lists(st.tuples(ledgers(20), st.integers(0, 5)), min_size=1, max_size=4))
def test_a_later_wave_is_never_empty_or_over_its_cap_and_seats_no_cold_specialist(mode, history):
    rounds = [Tally(found, len(found) + rejected, rejected) for found, rejected in history]

    seats, _ = later_seats(mode, LENSES, rounds)

    hot = {one.lens for one in rounds[-1].serious}
    assert 0 < len(seats) <= (mode.rules.seat_cap or len(seats))
    assert all(seat.generalist or hot & set(seat.lenses) for seat in seats)


@given(st.lists(st.lists(st.integers(0, 15), min_size=1, max_size=3)))
def test_no_file_is_in_two_groups_and_no_task_is_lost(tasks):
    groups = disjoint_groups([list(map(str, files)) for files in tasks])

    owned = [{file for at in group for file in tasks[at]} for group in groups]
    assert sorted(at for group in groups for at in group) == list(range(len(tasks)))
    assert sum(map(len, owned)) == len(set().union(*owned))


@given(ledgers(), st.integers(1, 500))
def test_findings_are_known_again_when_their_lines_move(findings, shift):
    moved = [
        one.model_copy(update={"sites": [one.sites[0].model_copy(update={"line": one.line + shift})]})
        for one in findings
    ]

    assert pair_up(findings, moved) == {at: at for at in range(len(findings))}


@given(ledgers())
def test_another_finding_never_raises_a_score(findings):
    ran = {lens.name: True for lens in LENSES}

    cards = (scorecard(ran, found, 1000, has_tests=True) for found in (findings, findings[1:]))
    for more, fewer in zip(*cards, strict=True):
        assert 1 <= more.score <= fewer.score <= 5


@given(ledgers())
def test_ranking_puts_the_worst_first_and_grouping_loses_nothing(findings):
    ranks = [one.severity.rank for one in ranked(findings)]

    assert ranks == sorted(ranks)
    assert sum(map(len, by_cause(findings))) == len(findings)


def test_seats_minor_reports_of_one_line_are_shown_together_and_other_faults_apart():
    said = [
        (5, "The invalid-hour error prints a literal {} in place of the hour", "behavioral"),
        (5, "The invalid-hour error prints a literal {} because format() is never called", "quality"),
        (5, "at() does four jobs in ninety lines", "structural"),
        (7, "No check for None", "quality"),
        (7, "No check for bytes", "quality"),
    ]
    found = [
        Finding(**finding("a.py", line, "q", title, "low"), key=str(n), id="", round=1, authors=[seat])
        for n, (line, title, seat) in enumerate(said)
    ]
    unseen = [one.model_copy(update={"verdict": Verdict.UNVERIFIED}) for one in found]

    for grouping in (by_report, by_cause):
        assert [[one.key for one in group] for group in grouping(unseen)] == [["0", "1"], ["2"], ["3"], ["4"]]
    assert len(by_report(one.model_copy(update={"judge": "skeptic"}) for one in unseen)) == 5
