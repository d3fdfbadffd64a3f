from tests.support.endpoint import call, finding
from tests.support.repos import DIVISION


def test_a_reported_fault_is_judged_logged_and_specified(repo, endpoint, model):
    def auditor(request):
        if request.agent == "behavioral-1":
            return call("grep", pattern="mean") if request.turn == 0 else {"findings": [finding(*DIVISION)]}
        return None

    endpoint.on("auditor", auditor)
    result = repo.run("audit", "--json", *endpoint.flags(model))

    document = result.json
    assert (result.code, document["status"], document["trail"]) == (0, "converged", [1, 0, 0])
    assert document["coverage"] == {"lines": 10, "read": 10, "unread": [], "excluded": []}
    assert [(f["id"], f["path"], f["line"], f["verdict"]) for f in document["findings"]] == [
        ("F-001", "stats.py", 6, "confirmed")
    ]
    assert document["usage"]["calls"] == len(endpoint.requests)
    assert "stats.py:4: def mean(values):" in next(r.last for r in endpoint.of("auditor") if r.turn == 1)
    assert "T-001" in repo.report("fix-spec.md")
    assert repo.git("status", "--porcelain") == ""
    assert repo.run("show", "--json").json == document
