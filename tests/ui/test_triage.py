import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.ledger import CandidatesFiled, Judged, Ruling
from nuke_tui.domain.proofs import Proof
from nuke_tui.domain.receipts import FixReceipt
from nuke_tui.domain.state import State
from nuke_tui.engine.questions import person
from nuke_tui.ui.panes.ledger import Ledger
from nuke_tui.ui.sifting import GROUPINGS, SORTS, Sieve, Sifter
from nuke_tui.wiring.past import read_state
from tests.support.endpoint import finding
from tests.support.repos import DIVISION, STATS
from tests.support.stories import THREE, entry, past_run, unfolding
from tests.support.user import auditing, watching

LEDGER = State()
CandidatesFiled(round=1, findings=THREE).apply(LEDGER)


async def decisions(folder):
    findings = (await read_state(folder)).findings.values()
    return {one.id: (one.disposition, one.decision.by, one.decision.why) for one in findings if one.decision}


async def test_a_wontfix_needs_a_reason_and_records_who_gave_it(repo):
    folder = await past_run(repo.root)
    async with watching(repo.root, folder) as user:
        await user.sees("F-001")
        await user.press("w", "enter")
        await user.sees("Give a reason")
        await user.press(*"quixotic, we know", "enter")
        await user.sees("– wontfix")
    assert await decisions(folder) == {"F-001": ("WONTFIX-RATIFIED", person(), "quixotic, we know")}
    assert "quixotic, we know" in (folder / "findings.md").read_text()


async def test_two_hundred_findings_are_triaged_at_one_key_each(repo):
    folder = await past_run(repo.root, [entry(number) for number in range(1, 201)])
    async with watching(repo.root, folder) as user:
        await user.sees("F-001")
        await user.press(*"xj" * 100)
    assert list(await decisions(folder)) == [f"F-{number:03d}" for number in range(1, 201, 2)]


async def test_marked_findings_are_decided_together_and_undone_together(repo):
    folder = await past_run(repo.root)
    async with watching(repo.root, folder) as user:
        await user.sees("F-001")
        await user.press("space", "space")
        await user.sees("2 marked")
        await user.press("x")
        assert list(await decisions(folder)) == ["F-001", "F-002"]
        await user.press("u")
        assert await decisions(folder) == {}
        await user.press("x")
    async with watching(repo.root, folder) as user:
        await user.sees("✗ false")
        await user.press("u")
    assert await decisions(folder) == {}


async def test_the_ledger_is_filtered_grouped_and_copied(repo):
    async with watching(repo.root, await past_run(repo.root)) as user:
        await user.sees("F-001")
        await user.press("/", *"sev:severe", "enter")
        await user.sees("sev: takes critical")
        await user.press("escape", "/", *"sev:med", "enter", "c")
        await user.sees("1 of 3")
        assert "F-001" not in user.screen
        assert "An empty list has no spread" in user.app.clipboard
        await user.press("escape", "v", "v")
        await user.sees("correctness (2)", "errors (1)")


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("sev:high", "1"),
        ("sev:med+", "12"),
        ("sev:high,low", "13"),
        ("lens:err path:*.py", "2"),
        ("path:src", ""),
        ("-is:rejected", "12"),
        ("is:open EMPTY", "2"),
        ("is:stale", "3"),
        ("stats.py:6", "1"),
    ],
)
def test_a_filter_keeps_what_fits_every_word(query, numbers):
    assert Sifter().entries(Sieve(query), LEDGER, frozenset({"C-003"})) == [f"C-00{number}" for number in numbers]


@given(st.lists(st.sampled_from(["sev:", "is:", "path:", "lens:", "-", "+", ",", " ", "[", "*", "h", "o"])))
def test_any_filter_gives_rows_or_a_clear_error(pieces):
    try:
        assert set(Sifter().entries(Sieve("".join(pieces)), LEDGER, frozenset())) <= {one.key for one in THREE}
    except NukeError as error:
        assert "takes" in str(error)


async def test_the_cursor_keeps_its_finding_and_its_line_when_rows_arrive(repo):
    def cursor_line():
        return next(at for at, line in enumerate(user.screen.split("\n")) if "▌ F-030" in line)

    async with unfolding(repo.root, [entry(n) for n in range(1, 61)]) as log, watching(repo.root, log.folder) as user:
        await user.sees("F-001")
        await user.press(*"j" * 32, *"kkk")
        await user.sees("▌ F-030")
        before = cursor_line()
        log.append(CandidatesFiled(round=2, findings=[entry(n, severity="critical") for n in range(61, 81)]))
        await user.sees(" 80 ")
        assert cursor_line() == before


async def test_of_ten_thousand_findings_only_those_in_view_are_drawn(repo, monkeypatch):
    drawn, draw = set(), Ledger.draw
    monkeypatch.setattr(Ledger, "draw", lambda self, key, width: drawn.add(key) or draw(self, key, width))
    async with unfolding(repo.root, [entry(n) for n in range(1, 10_001)]) as log:
        async with watching(repo.root, log.folder) as user:
            await user.sees("10,000")
            await user.press("G")
            await user.sees("▌ F-10000")
        log.state.findings.clear()
    assert len(drawn) < 50


async def test_the_editor_opens_at_the_line_and_its_edit_makes_the_finding_stale(repo, tmp_path, monkeypatch):
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import pathlib, sys\nfile = pathlib.Path(sys.argv[2])\n"
        "file.write_text(file.read_text().replace('total / len', 'total // len') + f'# {sys.argv[1]}')\n"
    )
    monkeypatch.setenv("EDITOR", f"'{sys.executable}' '{editor}'")
    async with watching(repo.root, await past_run(repo.root)) as user:
        await user.sees("F-001")
        await user.press("e")
        await user.sees("stale")
        assert user.screen.count("stale") == 1
    assert (repo.root / "stats.py").read_text().endswith("# +6")


async def test_the_editor_is_not_given_a_file_outside_the_repository(repo, tmp_path):
    (tmp_path / "outside.py").write_text(STATS)
    async with watching(repo.root, await past_run(repo.root, [entry(1, "../outside.py", 1, "x")])) as user:
        await user.sees("F-001")
        await user.press("e")
        await user.is_told("is not a file in")


async def test_the_detail_shows_labels_the_proof_and_the_fix(repo):
    proof = Proof(result="reproduced", filename="proof.py", script="mean([])", output="ZeroDivisionError")
    receipt = FixReceipt(diff="@@ -6 +6 @@\n+    return total / (len(values) or 1)\n", validator="validator-1")
    folder = await past_run(repo.root, [entry(1, proof=proof, receipt=receipt, labels=["LIKELY"])])
    async with watching(repo.root, folder, (160, 80)) as user:
        await user.sees(
            "LIKELY", "Proof: reproduced", "mean([])", "ZeroDivisionError", "validator-1", "(len(values) or 1)"
        )


async def test_fixing_the_marked_findings_shows_a_plan_for_just_those(repo, endpoint, flags):
    two = [finding(*DIVISION), finding("stats.py", 10, "return max(values)", title="An empty list has no spread")]
    endpoint.on("auditor", lambda request: {"findings": two} if request.agent == "behavioral-1" else None)
    async with auditing(repo, flags) as user:
        await user.sees("✓ converged", "F-002")
        await user.press("j", "space", "k", "f")
        await user.sees("Start this fix?")
        assert user.app.screen.launch.request.ids == ["F-002"]
        await user.press("n")
        await user.sees("3 Ledger")
        await user.press("P")
        await user.sees("Prove F-002?")
        endpoint.on("prover", {"not_provable": "It needs a database."})
        await user.press("y")
        await user.sees("Q-001")


SIEVES = st.builds(
    Sieve, st.sampled_from(["", "sev:high"]), st.sampled_from(list(SORTS)), st.sampled_from(list(GROUPINGS))
)


@given(st.lists(st.tuples(st.integers(1, 6), st.sampled_from(["high", "low"]), st.sampled_from("ab"), SIEVES)))
def test_an_order_that_is_kept_up_to_date_is_the_one_that_sorting_afresh_gives(steps):
    sifter, ledger = Sifter(), State()
    for number, severity, path, sieve in steps:
        ledger.enter(entry(number, path, 1, "code", severity=severity))
        assert sifter.entries(sieve, ledger, frozenset()) == Sifter().entries(sieve, ledger, frozenset())


async def test_the_footer_says_how_to_leave_a_detail_and_a_filter(repo):
    async with watching(repo.root, await past_run(repo.root)) as user:
        await user.sees("2 open of 3")
        for keys, hint in ((["enter"], "enter close"), (["enter", "/", "s", "enter"], "esc unfilter")):
            await user.press(*keys)
            await user.sees(hint)
        await user.press("escape")
        await user.no_longer_sees("unfilter")


async def test_the_clock_of_a_run_in_another_process_goes_on_between_its_events(repo):
    async with unfolding(repo.root, start=time.time() - 600) as log, watching(repo.root, log.folder) as user:
        await user.sees("F-001")
        assert user.app.sessions[log.folder].elapsed >= 600


async def test_a_cursor_that_nobody_placed_stays_when_rows_arrive_and_leaves_a_finding_that_is_rejected(repo):
    async with unfolding(repo.root, [entry(1, severity="low")]) as log, watching(repo.root, log.folder) as user:
        await user.sees("▌ F-001")
        log.append(CandidatesFiled(round=2, findings=[entry(2, severity="medium")]))
        await user.sees("F-002", "▌ F-001")
        log.append(CandidatesFiled(round=2, findings=[entry(n) for n in range(3, 40)]))
        await user.sees("F-039", "▌ F-001")
        log.append(Judged(rulings=[Ruling(key="C-001", verdict="rejected", severity="low", reason="Guarded.")]))
        await user.sees("▌ F-003")
