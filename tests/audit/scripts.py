"""Repositories and scripted auditors that the audit's tests share."""

import re

from tests.support.endpoint import finding

CHARTERS = {"behavioral", "security", "structural", "quality"}


def module(name, functions=3):
    """Every line is unique in the repository, so a request that holds it has been given this very line."""
    return "".join(f"def {name}_f{n}(value):\n    return value + '{name}:{n}'\n\n\n" for n in range(functions))


def modules(count, functions=3, folders=1):
    return {f"pkg{n % folders}/m{n}.py": module(f"m{n}", functions) for n in range(count)}


def fault(file, function=0, title=None, folders=1, **more):
    """A finding in `m<file>`, on the body of one of its functions."""
    quote = f"return value + 'm{file}:{function}'"
    title = title or f"Fault number {file}x{function}"
    return finding(f"pkg{file % folders}/m{file}.py", 2 + 4 * function, quote, title, **more)


def reports(by_round):
    """An auditor that reports each round's findings from whichever seat is shown their quote first."""
    given = set()

    def script(request):
        due = [f for f in by_round.get(request.round, ()) if f["sites"][0]["quote"] in request.text]
        new = [f for f in due if f["title"] not in given]
        given.update(f["title"] for f in new)
        return {"findings": new}

    return script


def seats(endpoint, number):
    return {request.seat for request in endpoint.of("auditor") if request.round == number}


def files_in(request):
    return set(re.findall(r'<file path="([^"]+)"', request.text))


def ledger(result, *fields):
    return sorted(tuple(entry[name] for name in fields) for entry in result.json["findings"])


def finds(*findings):
    return lambda request: {"findings": [f for f in findings if f["sites"][0]["quote"] in request.text]}


def edit(repo, old, new, path="pkg0/m0.py"):
    repo.write({path: (repo.root / path).read_text().replace(old, new)})
