import pytest

from tests.support.endpoint import Reply


@pytest.fixture
def plan():
    """The plan of `audit plan` with these words."""

    def planned(repo, *words):
        result = repo.run("audit", "plan", "--json", *words)
        assert result.code == 0, result.out
        return result.json["plan"]

    return planned


@pytest.fixture
def sent(endpoint):
    """Runs a short audit, and gives all the text that reached the model."""

    def audit(repo, *words):
        result = repo.run("audit", "micro", "--json", *words, *endpoint.flags())
        assert result.code == 0, result.out
        assert result.json["coverage"]["read"] == result.json["coverage"]["lines"]
        return "\n".join(request.text for request in endpoint.requests)

    return audit


@pytest.fixture
def use_tools(endpoint, sent):
    """Has one auditor make these calls, and gives their results."""

    def use(repo, calls, *words):
        def auditor(request):
            first = next(r for r in endpoint.of("auditor"))
            return Reply(calls=calls) if request is first else None

        endpoint.on("auditor", auditor)
        sent(repo, *words)
        [answer] = [request for request in endpoint.of("auditor") if request.turn == 1]
        results = [text for role, text in answer.texts if role == "tool"]
        assert len(results) == len(calls)
        return results

    return use
