"""The user's files: applied, left alone, and taken back."""

from tests.support.fixing import needs_sandbox
from tests.support.quelling import DIVISION, FAULTY, GOOD, INDEX, cycle_of, edit, hands_in

pytestmark = needs_sandbox


def test_undo_takes_back_exactly_the_result_and_only_once(change, quell):
    crlf = FAULTY["stats.py"].replace("\n", "\r\n").encode()
    stats = change.write({"stats.py": crlf}).root / "stats.py"
    stats.chmod(0o755)
    change.git("add", "stats.py")
    staged = change.git("diff", "--cached")

    assert quell().code == 0
    assert stats.read_bytes() == crlf.replace(DIVISION.wrong.encode(), DIVISION.right.encode())
    assert change.run("undo").code == 0

    assert (stats.read_bytes(), stats.stat().st_mode & 0o100, change.git("diff", "--cached")) == (crlf, 0o100, staged)
    assert "undone" in change.report("ledger.md")
    assert change.run("undo").code == 2

    change.run("dismiss", "F-001", "--reopen")
    assert "It is zero no longer" in change.run("show").out and "zero no longer" in change.report("ledger.md")


def test_undo_refuses_after_an_edit_and_without_its_snapshot(change, quell):
    quell()
    stats = change.root / "stats.py"
    fixed = stats.read_text()

    stats.write_text(f"{fixed}# mine\n")
    assert "stats.py changed in the meantime" in change.run("undo").err
    assert stats.read_text() == f"{fixed}# mine\n"

    stats.write_text(fixed)
    change.git("prune", "--expire=now")
    assert "snapshot" in change.run("undo").err
    assert stats.read_text() == fixed


def test_an_edit_made_while_it_runs_survives_and_the_fix_is_left_as_a_patch(change, endpoint, quell):
    before = FAULTY["stats.py"] + "\n\nLOW = 1\nHIGH = 2\n"
    change.write({"stats.py": before})
    mine = f"{before}LIMIT = 3\n"
    endpoint.on("fixer", lambda _: change.write({"stats.py": mine}) and hands_in(DIVISION.cure))

    assert quell().code == 0

    assert (change.root / "stats.py").read_text() == mine
    assert "Not applied: stats.py changed in the meantime" in change.run("show").out
    change.git("apply", change.last_run / "quell.patch")
    assert (change.root / "stats.py").read_text() == mine.replace(DIVISION.wrong, DIVISION.right)


def test_a_run_whose_patch_was_applied_goes_on_and_adds_the_rest(change, endpoint, quell):
    change.write(FAULTY)
    endpoint.on("fixer", lambda r: hands_in((DIVISION, INDEX)[cycle_of(r) - 1].cure))
    quell("max_cycles=1")
    change.git("apply", change.last_run / "quell.patch")

    assert quell("resume", "max_cycles=2").code == 0

    assert all(fault.right in (change.root / fault.path).read_text() for fault in (DIVISION, INDEX))


def test_a_result_next_to_a_secret_is_offered_as_a_command_and_stored_nowhere(change, endpoint, quell):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    source = f'TOKEN = "{secret}"\n' + FAULTY["stats.py"]
    change.write({"stats.py": source})

    assert quell("--no-apply").code == 0

    assert (change.root / "stats.py").read_text() == source
    shown = change.run("show").out
    assert "diff-tree" in shown and "No review has judged what looks like a secret at stats.py:1" in shown
    assert not [file for file in change.last_run.iterdir() if secret.encode() in file.read_bytes()]
    assert not [request for request in endpoint.requests if secret in request.text]


def test_taking_back_a_slip_is_applied_with_a_note(change, endpoint, quell):
    endpoint.on("fixer", hands_in(edit("stats.py", FAULTY["stats.py"], GOOD["stats.py"])))

    assert "take back all or most of your change to stats.py" in quell().json["notes"][0]

    assert (change.root / "stats.py").read_text() == GOOD["stats.py"]


def test_a_secret_far_above_the_change_does_not_reach_the_patch_in_a_hunks_heading(change, endpoint, quell):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    change.write({"stats.py": f'TOKEN = "{secret}"\n' + "# More.\n" * 9 + FAULTY["stats.py"]})

    assert quell("--no-apply").code == 0

    assert not [file for file in change.last_run.iterdir() if secret.encode() in file.read_bytes()]
