"""`quell refactor`: the safety net, frozen tests, drift and deferral."""

from tests.support.endpoint import verdicts
from tests.support.fixing import needs_sandbox
from tests.support.quelling import DIVISION, GOOD, claims, dispositions, hands_in

pytestmark = needs_sandbox

TIDIED = {"stats.py": GOOD["stats.py"], "words.py": "def first(text):\n    return text[0:1]\n"}


def pin(expected):
    test = "import unittest\n\nimport words\n\n\nclass Words(unittest.TestCase):\n    def test_first(self):\n"
    return "write", {"path": "test_words.py", "content": f"{test}        assert words.first('ab') == {expected!r}\n"}


def test_untested_code_is_pinned_before_the_first_review(change, endpoint, quell):
    change.write(TIDIED)
    endpoint.on("fixer", lambda request: hands_in(pin("a" if "was dropped whole" in request.task else "b")))

    assert quell("refactor").code == 0

    assert [request.role for request in endpoint.requests] == ["fixer", "fixer", "reviewer"]
    assert "== 'a'" in (change.root / "test_words.py").read_text()
    assert "Tests reach 1 of the 1 file" in change.report("ledger.md")


def test_code_that_cannot_be_pinned_blocks(change, endpoint, quell):
    change.write(TIDIED)

    result = quell("profile=refactor")

    assert (result.code, endpoint.of("reviewer")) == (1, [])
    assert result.json["reason"].startswith("BLOCK: no test reaches words.py")


def test_drift_blocks_at_any_severity(endpoint, quell):
    endpoint.on("reviewer", {"findings": [DIVISION.report(lens="drift", severity="info")]})
    endpoint.on("adjudicator", lambda request: verdicts(request, severity="low"))
    endpoint.on("fixer", hands_in())

    result = quell("refactor", "floor=critical")

    assert result.code == 1
    assert [(entry["severity"], entry["disposition"]) for entry in result.json["findings"]] == [("critical", "OPEN")]
    assert "-    return sum(values) / max(1, len(values))" in endpoint.of("fixer")[0].task


def test_even_a_new_test_is_test_edited_until_the_adjudicator_ratifies_it(change, endpoint, quell):
    endpoint.on("fixer", hands_in(DIVISION.cure, pin("a")))
    endpoint.on("adjudicator", lambda r: verdicts(r, "reject", reason="It only adds.") if "<edit>" in r.task else None)

    result = quell("refactor")

    assert result.code == 0
    assert dispositions(result)["TEST-EDITED: a fixer changed what test_words.py checks"] == "WONTFIX-RATIFIED"
    assert "It only adds." in change.report("ledger.md")


def test_a_fix_that_would_change_behaviour_is_deferred_with_its_route(change, endpoint, quell):
    endpoint.on("reviewer", {"findings": [DIVISION.report(severity="medium")]})
    endpoint.on("fixer", lambda request: claims(request, "deferred", "Callers would no longer see the error."))
    endpoint.on("adjudicator", lambda request: verdicts(request, "reject") if "<argument>" in request.task else None)

    result = quell("refactor")

    assert (result.code, dispositions(result)) == (0, {DIVISION.title: "DEFERRED"})
    assert "Deferred  F-001 to bug" in change.run("show").out
