"""Every command at two sizes, the second ten times the first. Models answer at once, so all the time is nuke-tui's."""

import json
from functools import partial

from tests.benchmark.corpus import corpus
from tests.benchmark.ledgers import with_past_run, with_runs
from tests.benchmark.provider import Provider
from tests.benchmark.rows import Row, command, measurement, seconds
from tests.support import quelling
from tests.support.endpoint import Endpoint
from tests.support.repos import Repo
from tests.sweep import scripts


def tenfold(what, times, folder, size):
    """`times` gives each command's name and seconds, in a repository of a size."""
    small, large = (dict(times(folder / f"{what}-{n}", n)) for n in (size, 10 * size))
    for name, taken in large.items():
        detail = f"{small[name]:.2f} s → {taken:.2f} s"
        yield Row(f"`{name}`, {size:,} → {10 * size:,} {what}", taken / small[name], "×", 12, detail)
    if "audit --no-model" in large:
        yield Row("`audit --no-model`, 100 KLOC", large["audit --no-model"], " s", 10)


def timed(repo, words, *more, codes=(0,)):
    return words, seconds(partial(command, repo, *words.split(), *more, codes=codes))


def _from_memory(repo, provider):
    calls, (_, taken) = len(provider.calls), timed(repo, "audit", *provider.flags)
    assert len(provider.calls) == calls
    return "audit (from memory)", taken


def _reporting(root, findings):
    repo = corpus(root, 20_000)
    with Provider(findings=findings) as provider:
        yield timed(repo, "audit", "--budget", "1000M", *provider.flags)
        yield _from_memory(repo, provider)


def _reading(root, lines):
    repo = corpus(root, lines)
    with Provider(findings=1) as provider:
        yield timed(repo, "audit plan", *provider.flags)
        yield timed(repo, "audit --no-model")
        yield timed(repo, "audit --rounds 1", *provider.flags, codes=(1,))
        yield timed(repo, "resume --rounds 8", *provider.flags)
        yield _from_memory(repo, provider)
        yield timed(repo, "sweep", *provider.flags)


def _mending(repo, count):
    """`count` files, each with a fault that scripted agents find and fix. A real gate runs in the sandbox."""
    faults = [
        quelling.Fault(f"part{n}.py", f"return {n} / size", f"return {n} / (size or 1)", f"share{n}(0) divides by zero")
        for n in range(count)
    ]
    repo.commit(quelling.GOOD).write({one.path: f"def share(size):\n    {one.wrong}\n" for one in faults})
    endpoint = Endpoint()
    flags = [*endpoint.flags(), "--yes"]
    for role in ("auditor", "reviewer"):
        endpoint.on(role, lambda request: None if request.outline else quelling.reviewer(*faults)(request))
    endpoint.on("fixer", quelling.fixer(*faults))

    def fixed():
        return sum(one["disposition"] == "FIXED-VERIFIED" for one in repo.run("show", "--json").json["findings"])

    yield timed(repo, "quell", *flags)
    assert fixed() == count
    yield timed(repo, "undo")
    endpoint.on("reviewer", None)
    found = json.loads(command(repo.commit(), "audit", "micro", "part*.py", "--json", *flags))["findings"]
    yield timed(repo, "fix", *(one["id"] for one in found), *flags)
    assert fixed() == count
    endpoint.close()
    by_hand = [scripts.Fault(n % 4, "correctness", f.title, f.path, f.wrong, f.right) for n, f in enumerate(faults)]
    yield timed(scripts.by_hand(repo, by_hand, "--yes"), "collect", "--yes")
    assert fixed() == count


def _past(repo):
    yield timed(repo, "show")
    for form in ("json", "sarif", "markdown", "html"):
        yield timed(repo, f"export --format {form}")
    yield timed(repo, "dismiss", "F-001", "--as", "wontfix", "--why", "It is meant.")


@measurement
def more_files(folder):
    yield from tenfold("lines", _reading, folder, 10_000)


@measurement
def more_findings(folder):
    yield from tenfold("findings a report", _reporting, folder, 20)


@measurement
def more_fixes(folder):
    yield from tenfold("fixes", lambda root, n: _mending(Repo(root), n), folder, 2)


@measurement
def more_history(folder):
    yield from tenfold("findings", lambda root, n: _past(with_past_run(root, findings=n)), folder, 1000)
    yield from tenfold("events", lambda root, n: _past(with_past_run(root, events=n)), folder, 5000)
    yield from tenfold("runs", lambda root, n: [timed(with_runs(root, n), "history")], folder, 100)
