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


@measurement
def branch(folder):
    repo = corpus(folder, 100_000)
    repo.git("checkout", "-qb", "work")
    change_lines(repo, files=6, lines=50)
    with Provider(seconds=0.2, findings=2) as provider:
        trail = audit(repo.commit(), provider, "branch")["trail"]
    detail = f"6 files, 30 hunks; {len(provider.calls)} calls, trail {trail}"
    yield Row(
        "Input billed for `audit branch`, 300 lines in 100 KLOC", billed(provider.calls), " tokens", 150_000, detail
    )


@measurement
def whole_run(folder):
    repo = corpus(folder, 100_000)
    with Provider(seconds=0.2, turns=3, findings=4, thinking=1500) as provider:
        band = json.loads(command(repo, "audit", "plan", "--json", *provider.flags))["plan"]["estimate"]["usd"]
        document = audit(repo, provider)
    usage = document["usage"]
    detail = (
        f"{usage['calls']} calls, {usage['output_tokens']:,} tokens out, {len(document['findings'])} findings; "
        f"input billed {billed(provider.calls) / source_tokens(repo):.1f}×; planned ${band[0]:.0f}–{band[1]:.0f}"
    )
    yield Row("A whole `light` run, 100 KLOC, three turns an agent", usage["cost_usd"], " USD", None, detail)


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
