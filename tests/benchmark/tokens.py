"""What an audit is billed for."""

import json

from tests.benchmark.corpus import change_lines, corpus, source_tokens
from tests.benchmark.provider import Provider
from tests.benchmark.rows import Row, command, measurement


def audit(repo, provider, *words):
    document = json.loads(command(repo, "audit", *words, "--json", *provider.flags))
    assert document["coverage"]["read"] == document["coverage"]["lines"]
    return document


def billed(calls):
    return sum(call.billed for call in calls)


@measurement
def first_round(folder):
    repo = corpus(folder, 100_000)
    source = source_tokens(repo)
    for mode, limit in (("light", 1.7), ("full", 3.3)):
        with Provider(seconds=0.2) as provider:
            plan = json.loads(command(repo, "audit", "plan", mode, "--fresh", "--json", *provider.flags))["plan"]
            audit(repo, provider, mode, "--fresh", "--rounds", 8)
        calls = provider.first_round()
        sent, expected = sum(call.sent for call in calls), plan["estimate"]["first_input"]
        detail = f"{source:,} source tokens; {sent / source:.2f}× sent in {len(calls)} calls"
        yield Row(f"Input billed for round 1 of `{mode}`, 100 KLOC", billed(calls) / source, "×", limit, detail)
        error = abs(expected / sent - 1) * 100
        yield Row(f"Error of the plan's estimate of that input, `{mode}`", error, "%", 20, f"{expected:,} for {sent:,}")


def _with_a_branch(repo):
    repo.git("checkout", "-qb", "work")
    change_lines(repo, files=6, lines=50)
    return repo.commit()


@measurement
def branch(folder):
    repo = _with_a_branch(corpus(folder, 100_000))
    with Provider(seconds=0.2, findings=2) as provider:
        trail = audit(repo, provider, "branch")["trail"]
    detail = f"6 files, 30 hunks; {len(provider.calls)} calls, trail {trail}"
    yield Row(
        "Input billed for `audit branch`, 300 lines in 100 KLOC", billed(provider.calls), " tokens", 150_000, detail
    )


@measurement
def whole_runs(folder):
    yield _whole_run(corpus(folder / "small", 10_000), "`light` run, 10 KLOC")
    repo = corpus(folder / "large", 100_000)
    yield _whole_run(repo, "`light` run, 100 KLOC")
    yield _whole_run(_with_a_branch(repo), "`audit branch`, 300 lines", "branch", "--fresh")


def _whole_run(repo, what, *words):
    with Provider(seconds=0.2, turns=3, findings=4, thinking=1500) as provider:
        plan = json.loads(command(repo, "audit", "plan", *words, "--json", *provider.flags))["plan"]
        document = audit(repo, provider, *words)
    usage, (low, high) = document["usage"], plan["estimate"]["usd"]
    detail = (
        f"{usage['calls']} calls, {billed(provider.calls):,.0f} input tokens billed, {usage['output_tokens']:,} out, "
        f"{len(document['findings'])} findings; planned ${low:.2f}–{high:.2f}"
    )
    return Row(f"A whole {what}, three turns an agent", usage["cost_usd"], " USD", None, detail)


@measurement
def memory(folder):
    repo = corpus(folder, 100_000)

    def again():
        with Provider(findings=2) as provider:
            titles = {entry["title"] for entry in audit(repo, provider)["findings"]}
        return sum(call.sent for call in provider.calls), len(provider.calls), titles

    first, _, found = again()
    _, calls, kept = again()
    assert kept == found
    yield Row("Calls of a second audit, unchanged 100 KLOC", calls, "", 0, f"the same {len(found)} findings")
    change_lines(repo, files=1, lines=1)
    sent, calls, _ = again()
    yield Row("Tokens sent after a one-line edit", 100 * sent / first, "%", 10, f"of the first audit's; {calls} calls")
