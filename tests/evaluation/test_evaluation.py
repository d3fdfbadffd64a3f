import json

from click.testing import CliRunner

from tests.evaluation.__main__ import evaluate
from tests.support.endpoint import finding
from tests.support.repos import DIVISION


def test_recall_counts_only_the_bugs_that_stand_in_the_ledger(repo, endpoint, tmp_path):
    bugs = [
        {"id": name, "folder": "repo", "path": "stats.py", "lines": [4, 6], "symbol": "mean", "claim": f"secret {name}"}
        for name in ("held", "refused", "unseen")
    ]
    key = tmp_path / "key.json"
    key.write_text(json.dumps({"packages": [{"name": "stats", "version": "1", "folder": "repo"}], "bugs": bugs}))
    endpoint.on("auditor", {"findings": [finding(*DIVISION, title="A"), finding(*DIVISION, title="B")]})
    given = zip(("C-001", "C-002"), ("confirm", "reject"), strict=True)
    endpoint.on("skeptic", {"verdicts": [{"id": name, "verdict": verdict, "reason": "So."} for name, verdict in given]})
    matches = {"held": ["F-001"], "refused": ["R-001"], "unseen": []}
    endpoint.on("labeller", {"matches": [{"bug": bug, "findings": ids} for bug, ids in matches.items()]})

    result = CliRunner().invoke(evaluate, [str(tmp_path), "--key", str(key), *endpoint.flags(), "--", "micro"])

    assert [line.split()[0] for line in result.output.splitlines()[2:5]] == ["found", "rejected", "missed"]
    assert result.output.endswith("Recall (model-labelled): 1 of 3, 33%\n")
    assert {request.role for request in endpoint.requests if "secret held" in request.text} == {"labeller"}
