"""The loop's promises once more, through the whole program, for a few seeded casts of agents and shapes of change."""

from random import Random

import pytest

from tests.support.endpoint import error, verdicts
from tests.support.fixing import needs_sandbox
from tests.support.quelling import DIVISION, FAULTY, GOOD, INDEX, claims, dispositions, edit, fixer, hands_in, reviewer

pytestmark = needs_sandbox


@pytest.mark.parametrize("seed", range(5))
def test_with_erratic_agents_only_cured_and_green_code_reaches_the_files(change, endpoint, quell, seed):
    def dice(request):
        return Random(f"{seed} {request.agent} {sum(one.agent == request.agent for one in endpoint.requests)}")

    def fix(request):
        honest = fixer(DIVISION, INDEX)(request)
        breaking = hands_in(edit("stats.py", "def mean", "def average"))
        mending = hands_in(edit("stats.py", "def average", "def mean"), *honest.calls[:-1])
        return dice(request).choice([mending, mending, mending, breaking, claims(request, "false-positive"), "Done!"])

    def review(request):
        return dice(request).choice([*[reviewer(DIVISION, INDEX)(request)] * 3, error(400)])

    change.write(FAULTY)
    endpoint.on("fixer", fix)
    endpoint.on("reviewer", review)
    endpoint.on("adjudicator", lambda request: verdicts(request, dice(request).choice(["confirm", "unsure"])))

    result = quell("max_cycles=4")
    for _ in range(10):
        result = quell("resume") if result.code == 3 else result

    files = {name: (change.root / name).read_text() for name in FAULTY}
    assert result.code in (0, 1)
    assert len(result.json["trail"]) <= 4
    if result.code:
        assert files == FAULTY
    else:
        assert set(dispositions(result).values()) == {"FIXED-VERIFIED"}
        assert files == {one.path: FAULTY[one.path].replace(one.wrong, one.right) for one in (DIVISION, INDEX)}


def test_a_rename_a_deletion_and_a_new_file_are_all_in_every_review(change, endpoint, quell):
    change.git("checkout", "stats.py")
    change.commit({"old.py": "LIMIT = 3\n"}).write({"stats.py": FAULTY["stats.py"], "né w.py": "SIZE = 1\n"})
    change.git("mv", "words.py", "text.py")
    (change.root / "old.py").unlink()

    assert quell().code == 0

    marks = ('"text.py" change="renamed from words.py"', '"old.py" change="deleted"', '"né w.py" change="added"')
    assert [all(mark in request.text for mark in marks) for request in endpoint.of("reviewer")] == [True, True]


def test_a_repository_with_no_commit_yet_is_quelled(empty_repo, endpoint):
    empty_repo.write(GOOD | FAULTY)
    endpoint.on("reviewer", reviewer(DIVISION))
    endpoint.on("fixer", fixer(DIVISION))

    result = empty_repo.run("quell", "--yes", "--json", *endpoint.flags())

    assert dispositions(result) == {DIVISION.title: "FIXED-VERIFIED"}
    assert empty_repo.run("undo").code == 0
    assert (empty_repo.root / "stats.py").read_text() == FAULTY["stats.py"]
