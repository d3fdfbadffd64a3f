import asyncio
import subprocess

from nuke_tui.domain.events.proofs import ProofRun
from nuke_tui.domain.events.run import RunEnded
from nuke_tui.domain.proofs import Proof
from nuke_tui.store.log import EventLog
from tests.support.endpoint import Reply, error, finding, verdicts
from tests.support.fixing import (
    GUARD,
    OLD_TEST,
    RIGHT_FIX,
    audit,
    edit,
    entry,
    fingerprint,
    fix,
    fixer,
    needs_sandbox,
    write,
)
from tests.support.repos import DIVISION, STATS

pytestmark = needs_sandbox
BREAKS = edit("stats.py", "return total / len(values)", "return 0")


def test_a_fix_ends_on_a_branch_with_a_receipt_and_leaves_the_users_work_alone(project, endpoint):
    hook = project.write({".git/hooks/reference-transaction": "#!/bin/sh\ntouch hooked\n"}).root / ".git/hooks"
    project.write({"stats.py": STATS + "# stashed\n"}).git("stash")
    project.write({"notes.txt": "staged"}).git("add", "notes.txt")
    project.write({"notes.txt": "edited again", "stats.py": STATS + "# uncommitted\n", "draft.txt": "untracked"})
    project.git("config", "commit.gpgsign", "true")
    (hook / "reference-transaction").chmod(0o755)
    audit(project, endpoint)
    before = fingerprint(project)
    endpoint.on("fixer", fixer(RIGHT_FIX))

    result = fix(project, endpoint, "--yes")

    branch, fixed = result.json["branch"], entry(result)
    assert (result.code, result.json["status"], fixed["disposition"]) == (0, "done", "FIXED-VERIFIED")
    assert fingerprint(project) == before
    assert project.git("diff", "--name-only", "main", branch).split() == ["stats.py", "test_empty.py"]
    assert project.git("rev-parse", f"{branch}^") == project.git("rev-parse", "main")
    assert "uncommitted" not in project.git("show", f"{branch}:stats.py")
    assert fixed["receipt"]["test"]["tests"] == ["test_of_nothing (test_empty.Mean.test_of_nothing)"]
    assert "ZeroDivisionError" in fixed["receipt"]["test"]["before"]
    assert "+    return total / len(values) if values else 0" in project.report("report.md")
    assert [request.ids for request in endpoint.of("validator")] == [["F-001"], ["F-001"]]
    assert f"git merge {branch}" in project.run("show").out


def test_a_fix_that_breaks_a_test_is_rolled_back_and_the_next_fixer_is_told(project, endpoint):
    audit(project, endpoint)
    endpoint.on("fixer", fixer([BREAKS], [GUARD]))
    result = fix(project, endpoint, "--yes")

    assert result.code == 0
    assert "AssertionError: 0 != 2" in endpoint.of("fixer")[-1].task
    assert project.git("rev-list", "--count", f"main..{result.json['branch']}").strip() == "1"
    assert entry(result)["receipt"]["test"]["why_not"] == "the fix came with no new test"


def test_a_fixer_that_says_fixed_and_changes_nothing_leaves_the_finding_open(project, endpoint):
    audit(project, endpoint)
    endpoint.on("fixer", {"summary": "Fixed."})
    result = fix(project, endpoint, "--yes")

    assert (result.code, result.json["branch"], entry(result)["disposition"]) == (1, None, "OPEN")
    assert (len(endpoint.of("fixer")), endpoint.of("validator")) == (3, [])


def test_a_fix_that_the_validator_faults_is_not_delivered(project, endpoint):
    audit(project, endpoint)
    endpoint.on("fixer", fixer([GUARD]))
    endpoint.on("validator", {"problems": ["Zero is no mean."]})
    result = fix(project, endpoint, "--yes")

    assert (result.code, result.json["branch"]) == (1, None)
    assert entry(result)["receipt"]["problems"] == ["Zero is no mean."]


def test_deleting_the_failing_test_blocks_until_it_is_ratified(project, endpoint):
    audit(project, endpoint)
    endpoint.on("fixer", fixer([BREAKS, edit("test_stats.py", "self.assertEqual(mean([1, 3]), 2)", "pass")]))
    endpoint.on("adjudicator", lambda request: verdicts(request, "reject" if "-2-" in request.agent else "confirm"))
    result = fix(project, endpoint, "--yes")

    assert "TEST-EDITED: test_stats.py: lines of a test were changed" in endpoint.of("fixer")[-1].task
    assert entry(result)["receipt"]["ratified_by"].startswith("fix-F-001-2-tests")


def test_commands_wait_for_approval_once_and_again_when_they_change(project, endpoint):
    audit(project, endpoint)
    endpoint.on("fixer", fixer([GUARD]))
    waiting = fix(project, endpoint)
    assert (waiting.code, waiting.json["questions"][0]["kind"], endpoint.requests) == (4, "commands", [])

    assert project.run("resume", "--answer", "Q-001=yes").code == 0
    assert fix(project, endpoint).code == 0
    project.commit({"nuke.toml": '[[gates]]\ntest = "python -m unittest -v"\n'})
    assert fix(project, endpoint).code == 4


def test_a_fault_in_uncommitted_work_is_fixed_by_a_patch(project, endpoint):
    project.write({"more.py": "def half(n):\n    return n / 3\n"})
    audit(project, endpoint, finding("more.py", 2, "return n / 3", "Half is a third"))
    endpoint.on("fixer", fixer([edit("more.py", "n / 3", "n / 2")]))
    result = fix(project, endpoint, "--yes")

    assert (result.code, result.json["branch"]) == (0, None)
    project.git("apply", str(project.last_run / "fixes.patch"))
    assert (project.root / "more.py").read_text() == "def half(n):\n    return n / 2\n"


def test_batches_land_one_commit_each_and_two_that_are_red_together_do_not_both_land(project, endpoint):
    both = "import a, b, unittest\nclass T(unittest.TestCase):\n    def test_sum(self):\n        assert a.N + b.N < 4\n"
    project.commit({"a.py": "N = 1  # a\n", "b.py": "N = 1  # b\n", "test_both.py": both})
    small = [finding(f"{name}.py", 1, f"N = 1  # {name}", f"{name} is small") for name in "ab"]
    audit(project, endpoint, finding(*DIVISION), *small)

    def script(request):
        name = next((name for name in "ab" if f"{name} is small" in request.task), None)
        return fixer([edit(f"{name}.py", "1", "2") if name else GUARD])(request)

    endpoint.on("fixer", script)
    result = fix(project, endpoint, "--yes")

    assert result.code == 1
    assert sorted(one["disposition"] for one in result.json["findings"]) == ["FIXED-VERIFIED"] * 2 + ["OPEN"]
    assert project.git("rev-list", "--count", f"main..{result.json['branch']}").strip() == "2"


def test_fixers_that_all_append_to_one_test_file_lose_no_try_by_it(project, endpoint):
    files = {f"{name}.py": f"N = 1  # {name}\n" for name in "abcd"}
    project.commit(files | {"nuke.toml": '[[gates]]\ntest = "true"\n', "test_all.py": "def test_last(): pass\n"})
    audit(project, endpoint, *(finding(path, 1, text.strip(), f"{path} is small") for path, text in files.items()))

    def script(request):
        name = next(name for name in "abcd" if f"{name}.py is small" in request.task)
        test = edit("test_all.py", "def test_last", f"def test_{name}(): pass\ndef test_last")
        return fixer([edit(f"{name}.py", "1", "2"), test])(request)

    endpoint.on("fixer", script)
    result = fix(project, endpoint, "--yes")

    assert result.code == 0
    assert project.git("show", f"{result.json['branch']}:test_all.py").count("def test_") == 5


def test_an_audit_that_read_nothing_is_not_nothing_to_fix(project, endpoint):
    endpoint.on("auditor", lambda request: error(401))
    project.run("audit", "micro", *endpoint.flags())
    result = project.run("fix", *endpoint.flags())

    assert (result.code, "did not finish (incomplete)" in result.err) == (2, True)


def test_changed_and_unverified_findings_are_judged_again_first(project, endpoint):
    minor = finding("stats.py", 10, "return max(values) - min(values)", "Spread reads twice", "low", "performance")
    project.commit({"stats.py": STATS.replace("\n\ndef spread", "\n" * 12 + "def spread")})
    audit(project, endpoint, finding(*DIVISION), minor)
    project.commit({"stats.py": (project.root / "stats.py").read_text().replace("len(values)", "(len(values) or 1)")})
    rulings = {"F-001": "reject", "U-001": "confirm"}
    endpoint.on("skeptic", lambda r: {"verdicts": [{"id": n, "verdict": rulings[n], "reason": "So."} for n in r.ids]})
    endpoint.on("fixer", fixer([edit("stats.py", "    return max", "    values = list(values)\n    return max")]))
    result = fix(project, endpoint, "--yes", "--floor", "info")

    assert {one["id"]: one["disposition"] for one in result.json["findings"]} == {
        "R-001": "FALSE-POSITIVE-RATIFIED",
        "F-002": "FIXED-VERIFIED",
    }


def test_only_a_person_leaves_a_high_finding_unfixed(project, endpoint):
    audit(project, endpoint)
    endpoint.on("fixer", fixer([], claims=[{"id": "F-001", "claim": "wontfix", "argument": "It is documented."}]))
    waiting = fix(project, endpoint, "--yes")
    (question,) = waiting.json["questions"]
    assert (waiting.code, question["kind"], entry(waiting)["disposition"]) == (4, "wontfix", "OPEN")

    result = project.run("resume", "--json", "--answer", f"{question['id']}=yes")
    assert (result.code, entry(result)["disposition"], len(endpoint.requests)) == (0, "WONTFIX-RATIFIED", 1)


def test_a_false_positive_claim_stands_only_if_the_adjudicator_agrees(project, endpoint):
    audit(project, endpoint)
    endpoint.on("fixer", fixer([], claims=[{"id": "F-001", "claim": "false-positive", "argument": "Never empty."}]))
    endpoint.on("adjudicator", lambda request: verdicts(request, "reject" if "-2-" in request.agent else "unsure"))
    result = fix(project, endpoint, "--yes")

    assert (entry(result)["disposition"], len(endpoint.of("fixer"))) == ("FALSE-POSITIVE-RATIFIED", 2)


def test_a_dead_validator_is_no_pass_and_resume_asks_only_it(project, endpoint):
    audit(project, endpoint)
    endpoint.on("fixer", fixer(RIGHT_FIX))
    endpoint.on("validator", error(401))
    stopped = fix(project, endpoint, "--yes")
    assert (stopped.code, stopped.json["branch"], entry(stopped)["disposition"]) == (3, None, "OPEN")

    endpoint.on("validator", {"problems": []})
    assert (project.run("resume").code, len(endpoint.of("fixer"))) == (0, 2)


def test_a_killed_fix_resumes_with_no_call_repeated_and_no_stray_worktree(project, endpoint):
    audit(project, endpoint)
    before, killed = fingerprint(project), []

    def script(request):
        if request.turn and not killed:
            killed.append(process.kill())
            process.wait()
            return Reply(hang_up=True, text="lost")
        return fixer(RIGHT_FIX)(request)

    endpoint.on("fixer", script)
    process = project.spawn("fix", "--yes", *endpoint.flags())
    process.communicate()
    assert len(project.git("worktree", "list").splitlines()) == 2
    result = project.run("resume", "--json")

    assert (result.code, [request.turn for request in endpoint.of("fixer")]) == (0, [0, 1, 1])
    assert "if values else 0" in project.git("show", f"{result.json['branch']}:stats.py")
    assert fingerprint(project) == before


def test_without_a_gate_the_fix_says_not_tested(repo, endpoint):
    audit(repo, endpoint)
    endpoint.on("fixer", fixer([GUARD]))
    result = repo.run("fix", *endpoint.flags())

    assert (result.code, "not tested" in result.out) == (0, True)


def test_missing_dependencies_are_an_environment_fault_and_nothing_is_spent(project, endpoint):
    project.commit({"test_stats.py": "import not_installed\n" + OLD_TEST})
    audit(project, endpoint)
    result = fix(project, endpoint, "--yes")

    assert (result.code, endpoint.requests) == (3, [])
    assert "environment fault" in result.json["reason"]
    assert "No module named 'not_installed'" in result.json["reason"]


def test_bad_requests_are_refused_before_a_run_is_made(project, endpoint):
    assert "no audit" in project.run("fix", *endpoint.flags()).err
    audit(project, endpoint)
    unknown, nothing = project.run("fix", "F-009"), project.run("fix", "--floor", "critical", *endpoint.flags())

    assert (unknown.code, "no finding F-009" in unknown.err) == (2, True)
    assert (nothing.code, "Nothing to fix" in nothing.out + nothing.err) == (0, True)
    for folder, words in {"nuke": ["fix"], "audit": ["sweep", "--fix"]}.items():
        project.git("branch", folder)
        assert f"git branch -m {folder}" in project.run(*words, *endpoint.flags()).err
    assert len(project.run("history", "--json").json) == 1


def test_tests_that_are_red_already_are_put_to_the_person_before_anything_is_spent(project, endpoint):
    audit(project, endpoint)
    project.commit({"test_red.py": OLD_TEST.replace(", 2)", ", 7)")})
    endpoint.on("fixer", fixer([GUARD]))
    fix(project, endpoint)
    waiting = project.run("resume", "--answer", "Q-001=yes")
    assert (waiting.code, "Tests fail before any fix" in waiting.out, endpoint.requests) == (4, True, [])

    result = project.run("resume", "--json", "--answer", "Q-002=yes")
    assert (result.code, "no new failure (1 from before)" in entry(result)["receipt"]["gates"]) == (0, True)


def test_an_architects_accept_is_checked_by_code_and_a_drafted_one_is_only_a_guess(project, endpoint):
    accept = {"kind": "present", "path": "stats.py", "text": "if values"}
    task = {"findings": ["F-001"], "title": "Guard", "files": ["stats.py"], "change": "Guard.", "accept": [accept]}
    elsewhere = edit("stats.py", '"""Small statistics."""', "len = lambda v, len=len: len(v) or 1")
    audit(project, endpoint)
    endpoint.on("fixer", fixer([elsewhere], [GUARD]))
    assert (fix(project, endpoint, "--yes").code, len(endpoint.of("fixer"))) == (0, 2)

    endpoint.on("architect", {"tasks": [task]})
    audit(project.commit({"stats.py": STATS + "# again\n"}), endpoint, more=["--fresh"])
    assert fix(project, endpoint, "--yes").code == 0
    assert "This Accept does not hold: present in stats.py" in endpoint.of("fixer")[-1].task


def test_a_finding_that_an_earlier_fix_cured_is_checked_and_not_fixed_again(project, endpoint):
    twin = finding("stats.py", 5, "total = sum(values)", "A generator is used up", "medium", "performance")
    audit(project, endpoint, finding(*DIVISION), twin)
    body = "total = sum(values)\n    return total / len(values)"
    endpoint.on("fixer", fixer([edit("stats.py", body, "return sum(kept := list(values)) / (len(kept) or 1)")]))
    result = fix(project, endpoint, "--yes")

    assert [one["disposition"] for one in result.json["findings"]] == ["FIXED-VERIFIED"] * 2
    assert len({request.agent for request in endpoint.of("fixer")}) == 1


def test_two_tasks_for_one_finding_go_to_one_fixer(project, endpoint):
    def task(path, text):
        accept = [{"kind": "present", "path": path, "text": text}]
        return {"findings": ["F-001"], "title": "Guard", "files": [path], "change": f"Mend {path}.", "accept": accept}

    endpoint.on("architect", {"tasks": [task("stats.py", "if values"), task("notes.md", "empty")]})
    audit(project, endpoint)
    endpoint.on("fixer", fixer([GUARD, write("notes.md", "The mean of an empty list is 0.")]))

    assert (fix(project, endpoint, "--yes").code, len(endpoint.of("fixer"))) == (0, 2)
    assert "Mend stats.py.\nMend notes.md." in endpoint.of("fixer")[0].task


def test_a_fix_starts_from_the_findings_proof_and_must_satisfy_it(project, endpoint):
    audit(project, endpoint)
    proof = Proof(result="reproduced", filename="proof.py", script="import stats\nstats.mean([])\n")

    async def prove():
        async with await EventLog.open(project.last_run) as log:
            log.append(ProofRun(key="C-001", proof=proof))
            await log.flush()

    asyncio.run(prove())
    endpoint.on("fixer", fixer([edit("stats.py", "total / len", "float(total) / len")], [GUARD]))
    result = fix(project, endpoint, "--yes")

    assert "stats.mean([])" in endpoint.of("fixer")[0].task
    assert "proof.py still fails with the fix" in endpoint.of("fixer")[-1].task
    assert entry(result)["receipt"]["proof"]["tests"] == ["proof.py"]


def test_a_patch_beside_a_secret_is_in_no_file_and_the_printed_command_applies_it(project, endpoint):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    project.write({"more.py": f'TOKEN = "{secret}"\ndef half(n):\n    return n / 3\n'})
    audit(project, endpoint, finding("more.py", 3, "return n / 3", "Half is a third"))
    endpoint.on("fixer", fixer([edit("more.py", "n / 3", "n / 2")]))
    result = project.run("fix", "--yes", "--floor", "high", *endpoint.flags())

    assert not [file for file in project.last_run.iterdir() if secret.encode() in file.read_bytes()]
    subprocess.run(["bash", "-c", result.out[result.out.index("git apply") :]], cwd=project.root, check=True)
    assert "n / 2" in (project.root / "more.py").read_text()


def test_yes_does_not_accept_tests_that_are_red_and_name_no_failure(project, endpoint):
    audit(project.commit({"nuke.toml": '[[gates]]\ntest = "exit 1"\n'}), endpoint)
    endpoint.on("fixer", fixer([GUARD]))
    result = fix(project, endpoint, "--yes")
    assert (result.code, endpoint.requests) == (4, [])

    result = project.run("resume", "--answer", f"{result.json['questions'][0]['id']}=yes")
    assert result.code == 1 and "not tested" in result.out


def test_a_dismissal_of_one_of_a_tasks_findings_outlasts_the_fix_that_was_under_way(project, endpoint):
    spread = finding("stats.py", 10, "return max(values) - min(values)", "No spread of nothing", "medium", "errors")
    accept = [{"kind": "present", "path": "stats.py", "text": "if values"}]
    task = {
        "findings": ["F-001", "F-002"],
        "title": "Guard",
        "files": ["stats.py"],
        "change": "Both.",
        "accept": accept,
    }
    endpoint.on("architect", {"tasks": [task]})
    audit(project, endpoint, finding(*DIVISION), spread)
    endpoint.on("fixer", fixer([GUARD, edit("stats.py", "max(values)", "max(values, default=0)")], [GUARD]))
    endpoint.on("validator", error(401))
    assert fix(project, endpoint, "--yes").code == 3

    project.run("dismiss", "F-002", "--as", "wontfix", "--why", "It should raise.")
    endpoint.on("validator", None)
    result = project.run("resume", "--json")

    assert [one["disposition"] for one in result.json["findings"]] == ["FIXED-VERIFIED", "WONTFIX-RATIFIED"]
    assert "default=0" not in project.git("show", f"{result.json['branch']}:stats.py")


def test_the_worktree_is_gone_before_the_run_is_logged_as_finished(project, endpoint, monkeypatch):
    """A kill between the two would otherwise leave it, with nothing to resume."""
    audit(project, endpoint)
    endpoint.on("fixer", fixer([GUARD]))
    seen, append = [], EventLog.append

    def watch(log, event):
        if isinstance(event, RunEnded):
            seen.append(len(project.git("worktree", "list").splitlines()))
        append(log, event)

    monkeypatch.setattr(EventLog, "append", watch)
    assert (fix(project, endpoint, "--yes").code, seen) == (0, [1])
