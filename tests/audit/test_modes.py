import pytest

from nuke_tui.resources.lenses import lenses_for
from tests.audit.scripts import CHARTERS, fault, files_in, modules, reports, seats

LENSES = {lens.name for lens in lenses_for([])}


@pytest.fixture
def repo(empty_repo):
    return empty_repo.commit(modules(6))


def test_micro_reruns_only_hot_charters_on_the_delta_and_retires_the_rest(repo, endpoint, model):
    first = [fault(0), fault(1, lens="security")]
    endpoint.on("auditor", reports({1: first, 2: [fault(0, 1)]}))

    result = repo.run("audit", "micro", "--json", *endpoint.flags(model))

    assert (result.code, result.json["trail"]) == (0, [2, 1, 0])
    assert [seats(endpoint, n) for n in (1, 2, 3, 4)] == [CHARTERS, {"behavioral", "security"}, {"behavioral"}, set()]
    delta = [files_in(request) for request in endpoint.of("auditor") if request.round == 2]
    assert delta == [{"pkg0/m0.py", "pkg0/m1.py"}] * 2


def test_light_adds_fresh_eyes_in_even_rounds_and_a_miss_hunter_after_news(repo, endpoint, model):
    endpoint.on("auditor", reports({n: [fault(file, n - 1) for file in range(3)] for n in (1, 2)}))

    result = repo.run("audit", "--json", *endpoint.flags(model))

    assert result.json["trail"] == [3, 3, 0, 0]
    assert [seats(endpoint, n) for n in (2, 3, 4)] == [
        {"behavioral", "fresh-eyes", "miss-hunter"},
        {"behavioral", "miss-hunter"},
        {"fresh-eyes"},
    ]
    fresh = [request for request in endpoint.of("auditor") if (request.seat, request.round) == ("fresh-eyes", 2)]
    assert set().union(*map(files_in, fresh)) == set(modules(6))


def test_a_calm_round_halves_the_next_wave_and_a_dry_first_round_needs_a_second(repo, endpoint):
    result = repo.run("audit", "--json", *endpoint.flags())

    assert (result.json["trail"], seats(endpoint, 2)) == ([0, 0], {"fresh-eyes"})
    assert "Half-wave" in repo.report("rounds.md")


def test_full_gives_each_lens_a_seat_and_judges_minor_findings(repo, endpoint, model):
    endpoint.on("auditor", reports({1: [fault(0), fault(1, severity="low", lens="slop")]}))

    result = repo.run("audit", "full", "--json", *endpoint.flags(model))

    assert (len(LENSES), seats(endpoint, 1)) == (15, LENSES)
    assert seats(endpoint, 2) == {"correctness", "fresh-eyes1", "fresh-eyes2", "miss-hunter"}
    assert seats(endpoint, 3) == {"fresh-eyes1", "fresh-eyes2"}
    assert (result.json["trail"], result.json["verdicts"]["confirmed"]) == ([1, 0, 0], 2)
    assert {r.seat for r in endpoint.of("auditor") if r.outline} == {"security", "hygiene", "architecture", "dry"}


def test_unlimited_waits_for_approval_then_seats_every_lens_on_every_chunk(empty_repo, endpoint, model):
    repo = empty_repo.commit(modules(20))
    endpoint.on("auditor", reports({1: [fault(0)]}))

    waiting = repo.run("audit", "unlimited", "--json", *endpoint.flags(model))
    assert (waiting.code, waiting.json["questions"][0]["kind"], endpoint.requests) == (4, "plan", [])

    result = repo.run("resume", "--answer", "Q-001=yes", "--json")
    crossing = {"security", "hygiene", "architecture", "dry"}
    chunked = {f"{lens}-area{n}" for lens in LENSES - crossing for n in (1, 2)}
    generalists = {"fresh-eyes1", "fresh-eyes2", "fresh-eyes3", "miss-hunter"}
    assert seats(endpoint, 1) == chunked | crossing | {"security-library"}
    assert len(seats(endpoint, 2) - generalists) == 1
    assert (seats(endpoint, 3), result.json["trail"]) == (generalists, [1, 0, 0])


def test_every_line_of_a_split_scope_reaches_every_charter(empty_repo, endpoint, model, config):
    files = modules(90, folders=3) | {"big.py": modules(1, 400)["pkg0/m0.py"].replace("m0", "big")}
    config("pack_lines = 200")

    result = empty_repo.commit(files).run("audit", "--json", *endpoint.flags(model))

    split = {f"{charter}-area{n}" for charter in ("behavioral", "quality") for n in (1, 2)}
    assert seats(endpoint, 1) == split | {"security", "structural"}
    lines = {line for text in files.values() for line in text.splitlines() if line}
    for charter in CHARTERS:
        sent = [r.text for r in endpoint.of("auditor") if r.round == 1 and r.seat.startswith(charter)]
        assert lines <= {line.rpartition("|")[2] for text in sent for line in text.splitlines()}
    assert result.json["coverage"]["read"] == result.json["coverage"]["lines"] == 90 * 12 + 1600


def test_fresh_eyes_read_another_quarter_of_a_large_scope_each_round(empty_repo, endpoint, config):
    config("pack_lines = 20")
    endpoint.on("auditor", reports({1: [fault(0)]}))

    result = empty_repo.commit(modules(24, 12)).run("audit", "--yes", "--json", *endpoint.flags())

    looks = [[r for r in endpoint.of("auditor") if r.round == n and r.seat == "fresh-eyes"] for n in (2, 3)]
    second, third = (set().union(*map(files_in, requests)) for requests in looks)
    assert (len(second), len(third), second & third, result.code) == (6, 6, set(), 0)
    assert f"Read again by fresh eyes: {12 * 48}" in empty_repo.report("report.md")


def test_the_round_cap_is_not_convergence_and_a_larger_one_goes_on(repo, endpoint):
    endpoint.on("auditor", reports({n: [fault(n)] for n in (1, 2)}))

    capped = repo.run("audit", "--rounds", 2, "--json", *endpoint.flags())
    assert (capped.code, capped.json["status"], capped.json["trail"]) == (1, "not-converged", [1, 1])
    assert "NOT converged" in repo.report("report.md")

    resumed = repo.run("resume", "--rounds", 5, "--json")
    assert (resumed.code, resumed.json["trail"]) == (0, [1, 1, 0, 0])
    assert "changed the round cap from 2 to 5" in repo.report("rounds.md")


def test_each_role_calls_the_model_of_its_tier(repo, endpoint, config):
    tiers = "\n".join(f'{tier} = "openai/{tier}"' for tier in ("clerk", "worker", "session", "top"))
    config(f'api_base = "{endpoint.url}/v1"\n[tiers]\n{tiers}')
    endpoint.on("auditor", reports({1: [fault(0)]}))

    repo.run("audit")

    used = {(r.seat if r.seat == "fresh-eyes" else r.role, r.body["model"]) for r in endpoint.requests}
    assert used == {
        ("scout", "clerk"),
        ("researcher", "session"),
        ("auditor", "worker"),
        ("fresh-eyes", "session"),
        ("skeptic", "session"),
        ("architect", "session"),
        ("spec-reviewer", "worker"),
    }


def test_a_costly_plan_waits_unless_a_budget_or_yes_is_given(repo, endpoint, config):
    config('confirm_above = "10k"')

    assert repo.run("audit", "micro", *endpoint.flags()).code == 4
    declined = repo.run("resume", "--answer", "Q-001=no", "--json")
    assert (declined.json["status"], endpoint.requests) == ("stopped", [])
    assert repo.run("audit", "micro", "--yes", *endpoint.flags()).code == 0
    assert repo.run("audit", "micro", "--budget", "1M", *endpoint.flags()).code == 0


def test_without_a_model_the_analyzers_run_and_the_exit_says_which_was_meant(repo):
    unset, asked = repo.run("audit", "--json"), repo.run("audit", "--no-model", "--json")

    assert (unset.code, asked.code) == (3, 0)
    assert "analyzers only: no model is set" in unset.json["reason"]
    assert (asked.json["status"], asked.json["coverage"]["read"]) == ("done", 0)
