"""A repository with a faulty change, and agents that act on the code that they are shown."""

import re

from tests.support.endpoint import Reply, finding

GATE = '[[gates]]\nprefix = "./"\ntest = "python3 -m unittest -q"\n'
GOOD = {
    "stats.py": "def mean(values):\n    return sum(values) / max(1, len(values))\n",
    "words.py": "def first(text):\n    return text[:1]\n",
    "test_stats.py": (
        "import unittest\n\nimport stats\n\n\nclass Stats(unittest.TestCase):\n"
        "    def test_mean(self):\n        self.assertEqual(stats.mean([1, 3]), 2)\n"
    ),
    "nuke.toml": GATE,
}


class Fault:
    """A line that is wrong, and the line that cures it."""

    def __init__(self, path, wrong, right, title, **more):
        self.path, self.wrong, self.right, self.title, self.more = path, wrong, right, title, more

    def shown(self, request):
        """Whether the code in the request holds it, in a line that was not removed."""
        files = re.findall(r'<file path="(.+?)".*?>\n(.*?)</file>', request.text, re.DOTALL)
        lines = (line for path, text in files if path == self.path for line in text.split("\n"))
        return any(line.endswith(self.wrong) and not line.startswith("-|") for line in lines)

    def report(self, **changes):
        return finding(self.path, 1, self.wrong, **{"title": self.title} | self.more | changes)

    @property
    def cure(self):
        return edit(self.path, self.wrong, self.right)


DIVISION = Fault(
    "stats.py",
    "return sum(values) / len(values)",
    "return sum(values) / (len(values) or 1)",
    "mean([]) divides by zero",
)
INDEX = Fault("words.py", "return text[0]", "return text[0:1]", "first('') raises IndexError")
FAULTY = {
    "stats.py": GOOD["stats.py"].replace("max(1, len(values))", "len(values)"),
    "words.py": GOOD["words.py"].replace("[:1]", "[0]"),
}


def edit(path, old, new):
    return "edit", {"path": path, "old": old, "new": new}


def hands_in(*calls, claims=()):
    return Reply(calls=[*calls, ("submit", {"summary": "Done.", "claims": list(claims)})])


def claims(request, kind, argument="It is meant: callers rely on it."):
    return hands_in(claims=[{"id": name, "claim": kind, "argument": argument} for name in request.ids])


def cycle_of(request):
    return int(re.search(r"-c(\d+)-", request.agent)[1])


def reviewer(*faults):
    return lambda request: {"findings": [fault.report() for fault in faults if fault.shown(request)]}


def fixer(*faults):
    return lambda request: hands_in(*(fault.cure for fault in faults if fault.title in request.task))


def dispositions(result):
    return {entry["title"]: entry["disposition"] for entry in result.json["findings"]}
