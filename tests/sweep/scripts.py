"""A small project, and a model that finds and fixes its faults."""

import json
import re
from typing import NamedTuple

from nuke_tui.workflows.worker.categories import category_of
from tests.support.endpoint import call, finding
from tests.support.repos import Repo

SHOP = '''"""A shop."""


def price(total, count):
    return total / count


def greeting(name):
    return "<b>" + name + "</b>"


def doubled(values):
    return [value * 2 for value in list(list(values))]
'''
FILES = {"shop.py": SHOP, "README.md": "# Shop\n\nCall `cost()`.\n"}


class Fault(NamedTuple):
    worker: int
    lens: str
    title: str
    path: str
    old: str
    new: str | None
    severity: str = "high"
    confidence: str = "high"


ESCAPE = Fault(
    0, "security", "A name is put into HTML unescaped", "shop.py", "+ name +", '+ name.replace("<", "&lt;") +'
)
DIVIDE = Fault(1, "correctness", "No items divide by zero", "shop.py", "total / count", "total / count if count else 0")
COPIES = Fault(2, "performance", "The values are copied twice", "shop.py", "list(list(values))", "values", "low")
README = Fault(3, "documentation", "The README names a missing function", "README.md", "cost()", "price()", "medium")
FAULTS = [ESCAPE, DIVIDE, COPIES, README]
ROUNDS = Fault(
    0, "compliance", "Prices are not rounded to cents", "shop.py", "total / count", "round(total / count, 2)"
)


def script(endpoint, faults):
    def auditor(request):
        own = [] if request.outline else [one for one in faults if request.agent.startswith(f"agent-{one.worker}")]
        return {"findings": [_reported(fault) for fault in own]}

    def fixer(request):
        worker = int(re.match(r"agent-(\d)", request.agent)[1])
        fault = next(one for one in faults if one.worker == worker and one.title in request.task)
        if request.turn:
            return {"summary": "Mended."}
        return call("edit", path=fault.path, old=fault.old, new=fault.new)

    endpoint.on("auditor", auditor)
    endpoint.on("fixer", fixer)


def _reported(fault):
    fixable = {"auto_fixable": True, "fix_confidence": fault.confidence} if fault.new is not None else {}
    return finding(fault.path, 1, fault.old, fault.title, fault.severity, fault.lens, **fixable)


def current(repo, name):
    return json.loads((repo.root / ".audit" / "current" / name).read_text())


def result_of(repo, number):
    return current(repo, f"results/agent-{number}.json")


def history_of(repo):
    return json.loads((repo.root / ".audit" / "history" / f"{current(repo, 'config.json')['name']}.json").read_text())


def combined(repo):
    return f"audit/{current(repo, 'config.json')['name']}"


def dispositions(document):
    return {entry["title"]: entry["disposition"] for entry in document["findings"]}


def finish(repo, number, **fields):
    """A result as another tool would write it."""
    file = repo.root / f".audit/current/results/agent-{number}.json"
    file.write_text(json.dumps({"agent": number, "status": "completed"} | fields))


def by_hand(repo, faults, *options):
    """A manual sweep whose workers are played with plain git. A fault's `new` may be a function of the worktree."""
    assert repo.run("sweep", "--fix", "--manual", *options).code == 0
    for number in range(4):
        tree, entries, fixes = Repo(repo.root / f".audit/worktrees/agent-{number}", git=False), [], []
        for fault in (one for one in faults if one.worker == number):
            name, file = f"agent-{number}-{len(entries)}", tree.root / fault.path
            line = file.read_bytes().partition(fault.old.encode())[0].count(b"\n") + 1
            about = {"category": category_of(fault.lens), "severity": fault.severity, "title": fault.title}
            entries.append({"id": name, "file": fault.path, "line": line} | about)
            if callable(fault.new):
                fault.new(tree)
            elif fault.new is not None:
                file.write_bytes(file.read_bytes().replace(fault.old.encode(), fault.new.encode()))
            if fault.new is not None:
                commit = tree.commit().git("rev-parse", "HEAD").strip()
                fixes.append({"finding_id": name, "commit_hash": commit, "files_changed": [fault.path]})
        finish(repo, number, findings=entries, fixes_applied=fixes)
    return repo
