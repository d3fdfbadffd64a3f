from tests.support.endpoint import error, finding
from tests.support.repos import DIVISION


def test_a_run_from_elsewhere_does_not_choose_where_the_key_goes(repo, endpoint, tmp_path, monkeypatch):
    repo.run("audit", "micro", "--ask", *endpoint.flags())
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another user"))

    refused = repo.run("resume", "--yes")

    assert (refused.code, endpoint.requests) == (2, [])
    assert endpoint.url in refused.err
    assert repo.run("resume", "--yes", "--trust").code == 0


def test_a_key_that_fails_at_the_spec_leaves_the_run_resumable(repo, endpoint):
    endpoint.on("auditor", {"findings": [finding(*DIVISION)]})
    endpoint.on("architect", error(401, "the key was revoked"))
    stopped = repo.run("audit", "micro", "--json", *endpoint.flags())
    endpoint.on("architect", None)
    endpoint.requests.clear()

    assert (stopped.code, "revoked" in stopped.json["reason"]) == (3, True)
    assert repo.run("resume").code == 0
    assert [request.role for request in endpoint.requests] == ["architect", "spec-reviewer"]
