import subprocess
from codecs import BOM_UTF8

from hypothesis import given, settings
from hypothesis import strategies as st

from nuke_tui.domain.conflicts import has_markers, hunks_in, marker_size, resolve
from nuke_tui.domain.findings import Verdict
from nuke_tui.domain.sweep.pooling import pool
from nuke_tui.domain.sweep.results import OwnEntry, WorkerResult
from nuke_tui.resources.lenses import all_lenses
from nuke_tui.workflows.worker.categories import first_lenses, sweep_lenses

LINES = st.lists(
    st.sampled_from([b"a", b"b", b"caf\xe9", b"=======", b"<<<<<<< x", b">>>>>>>>", b"\x0c"]), min_size=1, max_size=4
)


@settings(max_examples=40)
@given(
    st.tuples(LINES, LINES, LINES), st.sampled_from([b"\n", b"\r\n"]), st.booleans(), st.sampled_from([b"", BOM_UTF8])
)
def test_picking_one_side_of_every_hunk_gives_the_bytes_that_git_would(tmp_path, versions, end, last_end, mark):
    ours, base, theirs = versions = [mark + end.join([b"x", *lines]) + end * last_end for lines in versions]
    for name, content in zip("obt", versions, strict=True):
        (tmp_path / name).write_bytes(content)

    def merged(*options):
        command = ["git", "merge-file", "-p", "--diff3", f"--marker-size={marker_size(versions)}", *options, *"obt"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stdout

    marked = merged()
    for choice in ("ours", "theirs"):
        content = marked
        for hunk in reversed(hunks_in(marked, [ours, base, theirs])):
            assert has_markers(content, versions)
            content = resolve(content, hunk, choice, ours, theirs)
        assert content == merged(f"--{choice}")
        assert not has_markers(content, versions)


def test_keeping_both_first_lines_keeps_one_byte_order_mark():
    ours, theirs = BOM_UTF8 + b"a\n", BOM_UTF8 + b"b\n"
    marked = b"<<<<<<< ours\n" + ours + b"=======\n" + theirs + b">>>>>>> theirs\n"
    assert resolve(marked, hunks_in(marked, [])[0], "both", ours, theirs) == BOM_UTF8 + b"a\nb\n"


def test_every_lens_belongs_to_exactly_one_of_nine_categories():
    names = [lens.name for lens in sweep_lenses()]
    assert (len(first_lenses()), len(set(names))) == (9, len(names))
    assert {lens.name for lens in all_lenses()} <= set(names)


def result(number, reports):
    entries = []
    for title, line, severity, verdict in reports:
        entry = OwnEntry(
            id=f"{number}-{len(entries)}", category="Testing", severity=severity, title=title, file="a", line=line
        )
        finding = entry.as_finding(f"agent-{number}", "tests").model_copy(update={"verdict": verdict})
        entries.append(entry.model_copy(update={"finding": finding}))
    return WorkerResult(agent=number, status="completed", findings=entries)


REPORTS = st.tuples(
    st.sampled_from(["cache leaks", "leaks cache", "cache races"]),
    st.integers(1, 2),
    st.sampled_from(["high", "low"]),
    st.sampled_from(Verdict),
)


@given(st.lists(st.lists(REPORTS, max_size=3), min_size=4, max_size=4), st.permutations(range(4)))
def test_pooling_loses_no_report_keeps_faults_apart_and_ignores_the_order_of_arrival(reports, order):
    results = [result(number, own) for number, own in enumerate(reports)]
    pooled, every = pool(results, {}), [report for own in reports for report in own]

    assert pooled == pool([results[number] for number in order], {})
    assert sorted(name for one in pooled for name in one.ids) == sorted(e.id for r in results for e in r.findings)
    assert len(pooled) == len({("races" in title, line) for title, line, _, _ in every})
    confirmed = {("races" in title, line) for title, line, _, verdict in every if verdict is Verdict.CONFIRMED}
    assert {
        ("races" in f.title, f.line) for f in (one.finding for one in pooled) if f.verdict is Verdict.CONFIRMED
    } == confirmed
