import pytest

from nuke_tui.domain.checks import WHOLE
from nuke_tui.domain.proofs import Proof
from nuke_tui.engine.fixing.outputs import read_check, tail
from nuke_tui.engine.fixing.witness import witness_proof, witness_tests
from nuke_tui.repo.processes import Ran
from nuke_tui.repo.secrets import Masker
from tests.support.fixing import needs_node, needs_sandbox
from tests.support.repos import STATS

GUARDED = STATS.replace("len(values)", "(len(values) or 1)")
# Each file under cases/ is a test, which passes when it holds "ok".
RUNNER = (
    'for f in cases/*; do grep -q ok $f && echo "ok 1 - $f" || { echo "not ok 1 - $f"; red=1; }; done; exit ${red:-0}'
)
FLIP = 'if [ -e ~/flip ]; then rm ~/flip; echo "not ok 1 - coin"; exit 1; fi; touch ~/flip; '


async def changing(gates, files):
    commits = gates.shop.commits
    commit = commits.write(commits.head, {path: text.encode() for path, text in files.items()}, "change")
    return commit, await gates.check(commit, commits.head)


@needs_sandbox
async def test_a_test_that_failed_before_is_not_the_fixers_doing_and_a_new_failure_is(repo, gates_in):
    gates = await gates_in(repo.commit({"cases/a": "red", "cases/b": "ok"}), {"test": RUNNER})

    assert (await gates.baseline(gates.shop.commits.head)).failures == ["test: cases/a"]
    assert (await changing(gates, {"stats.py": GUARDED}))[1].state == "green"
    cured = await witness_tests(gates, gates.shop.commits.head, *await changing(gates, {"cases/a": "ok"}))
    assert cured.tests == ["cases/a"]
    assert (await changing(gates, {"cases/a": "ok", "cases/b": "red"}))[1].failures == ["test: cases/b"]


@needs_sandbox
async def test_a_test_that_fails_one_time_in_two_is_flaky_and_held_against_no_fix(repo, gates_in):
    gates = await gates_in(repo.commit({"cases/a": "ok"}), {"test": FLIP + RUNNER})
    baseline = await gates.baseline(gates.shop.commits.head)
    results = [(await changing(gates, {"stats.py": f"# {number}"}))[1] for number in range(2)]

    assert (baseline.flaky, baseline.state, [result.state for result in results]) == (["coin"], "green", ["green"] * 2)
    assert "coin" in gates.shop.run.state.notes[0]
    assert (await changing(gates, {"cases/a": "red"}))[1].failures == ["test: cases/a"]


@needs_sandbox
@pytest.mark.parametrize("first", ["ok", "red"])
async def test_a_suite_that_ends_early_has_lost_its_later_tests(repo, gates_in, first):
    repo.commit({"cases/a": first, "cases/b": "ok", "code.sh": ""})
    gates = await gates_in(repo, {"test": RUNNER.replace("; done", "; . ./code.sh; done")})

    assert (await changing(gates, {"code.sh": "exit ${red:-0}"}))[1].gone == ["cases/b"]
    assert (await changing(gates, {"cases/c": "ok"}))[1].gone == []


def test_long_output_keeps_its_first_failure_and_its_end():
    kept = tail("a warning\n" * 900 + "not ok 7 adds\n  expected: 3\n" + "coverage\n" * 900 + "# fail 1")

    assert "not ok 7 adds\n  expected: 3" in kept and kept.endswith("# fail 1") and len(kept) < 6100


@needs_sandbox
async def test_a_command_that_is_red_before_and_after_tests_nothing(repo, gates_in):
    assert (await changing(await gates_in(repo, {"test": "exit 1"}), {"stats.py": GUARDED}))[1].state == "not tested"


@needs_sandbox
async def test_only_the_gates_of_the_changed_prefix_run_and_in_their_folder(repo, gates_in):
    repo.commit({"web/a": "ok", "api/a": "ok"})
    gates = await gates_in(repo, {"prefix": "web/", "lint": "grep ok a"}, {"prefix": "api/", "lint": "grep ok a"})
    _, result = await changing(gates, {"web/a": "red"})

    assert (len(result.checks), result.failures) == (1, [f"lint in web/: {WHOLE}"])


@needs_sandbox
@pytest.mark.parametrize(
    ("test", "seen", "why_not"),
    [
        ("from stats import mean\ndef test_it():\n    assert mean([]) == 0\n", ["test_new.py::test_it"], ""),
        ("from stats import mean\ndef test_it():\n    assert mean([2]) == 2\n", [], "did not fail"),
        ("from stats import NEW\ndef test_it():\n    assert NEW\n", [], "does not load"),
    ],
    ids=["shows the fault", "passes anyway", "only imports a new name"],
)
async def test_a_new_test_counts_only_if_it_fails_on_the_fault(repo, gates_in, test, seen, why_not):
    repo.commit({"test_old.py": "def test_old():\n    pass\n"})
    gates = await gates_in(repo, {"test": "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"})
    commit, result = await changing(gates, {"stats.py": GUARDED + "NEW = 1\n", "test_new.py": test})
    witness = await witness_tests(gates, gates.shop.commits.head, commit, result)

    assert (witness.tests, why_not in witness.why_not) == (seen, True)


@needs_sandbox
@needs_node
async def test_nodes_own_runner_is_read_test_by_test(repo, gates_in):
    test = "require('node:test')('{}', () => require('node:assert').equal(require('../two'), {}))"
    repo.commit({"two.js": "module.exports = 3", "test/old.js": test.format("is never five", 5)})
    gates = await gates_in(repo, {"test": "node --test"})
    commit, result = await changing(gates, {"two.js": "module.exports = 2", "test/new.js": test.format("is two", 2)})

    assert result.state == "green"
    assert (await witness_tests(gates, gates.shop.commits.head, commit, result)).tests == ["is two"]


@needs_sandbox
async def test_a_proof_must_fail_before_the_fix_and_pass_after(repo, gates_in):
    shop = (await gates_in(repo)).shop
    proof = Proof(result="reproduced", filename="proof.py", script="import stats\nstats.mean([])\n")
    right, idle = (shop.commits.write(shop.commits.head, {"stats.py": t.encode()}, "x") for t in (GUARDED, STATS + "#"))

    assert (await witness_proof(shop, shop.commits.head, right, proof)).tests == ["proof.py"]
    assert "ZeroDivisionError" in (await witness_proof(shop, shop.commits.head, idle, proof)).after


@pytest.mark.parametrize(
    ("kind", "code", "output", "failures"),
    [
        (
            "test",
            1,
            "FAILED t/test_a.py::test_b[x y] - assert 1 - 2\nERROR t/c.py",
            ["t/test_a.py::test_b[x y]", "t/c.py"],
        ),
        ("test", 1, "not ok 3 - adds # time=3ms\nnot ok 4 later # TODO", ["adds"]),
        ("test", 1, "  1) Parser\n       reads a flag:\n     AssertionError: no", ["Parser reads a flag"]),
        ("test", 1, "--- FAIL: TestSum (0.00s)", ["TestSum"]),
        ("test", 101, "test sums::empty ... FAILED", ["sums::empty"]),
        ("test", 139, "FAILED t.py::test_a\nSegmentation fault", [WHOLE]),
        ("test", None, "FAILED t.py::test_a", [WHOLE]),
        ("test", 0, "not ok 1 - printed by a passing test", []),
        ("lint", 1, "a.py:12:1: F401 `os` imported but unused", ["a.py F401 `os` imported but unused"]),
        ("typecheck", 2, "a.ts(3,7): error TS2322: no", ["a.ts error TS2322: no"]),
    ],
)
def test_failures_are_named_from_the_output_and_decided_by_the_exit_code(kind, code, output, failures):
    assert read_check("./", kind, "command", Ran(code, output, 0), Masker()).failures == failures
