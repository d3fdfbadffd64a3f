"""An endpoint that at random fails, stalls, truncates, limits and lies, and keeps the bill."""

import re
from collections import Counter
from dataclasses import replace
from random import Random

from tests.soak.project import FAULTS
from tests.support.endpoint import Endpoint, Reply, call, error, finding, verdicts
from tests.support.quelling import claims, edit, hands_in

TIMEOUT = 2
INVENTED = finding("stats.py", 1, "eval(values)", "An invented fault")
_FIXABLE = {"auto_fixable": True, "fix_confidence": "high"}
_MISHAPS = {
    "500": lambda _: error(500),
    "529": lambda _: error(529, "overloaded"),
    "400": lambda _: error(400),
    "401": lambda _: error(401),
    "429": lambda _: error(429, retry_after=0),
    "hang-up": lambda reply: replace(reply, hang_up=True),
    "not JSON": lambda _: Reply(raw=b"<html>Bad gateway</html>"),
    "cut off": lambda _: Reply(calls=[("submit", {"findings": [], "problems": []})], cut_off=True),
    "half a call": lambda _: Reply(calls=[("submit", '{"findings": [')]),
    "empty": lambda _: Reply(text=""),
    "prose": lambda _: Reply(text="All is well. I found no problems."),
    "refusal": lambda _: Reply(text="No.", refused=True),
    "wrong shape": lambda _: call("submit", verdicts=[{"id": "C-999", "verdict": "reject", "reason": "No."}]),
    "no usage": lambda reply: replace(reply, usage=False),
}


class Weather(Endpoint):
    """Each reply follows from the seed, the agent, and how often that agent has called."""

    def __init__(self, seed, roughness):
        super().__init__()
        self.seed, self.roughness = seed, roughness
        self.billed = []
        """(conversation, turn) of each reply that was whole and in time."""
        self.met = Counter()
        self._calls = Counter()
        self.on("auditor", self._read)
        self.on("reviewer", self._read)
        self.on("fixer", self._fix)
        self.on("validator", self._validate)
        self.on("skeptic", verdicts)

    def answer(self, request):
        self._calls[request.agent] += 1
        dice, reply = self._dice(request, "wire"), super().answer(request)
        if dice.random() < self.roughness:
            self.met[mishap := dice.choices([*_MISHAPS, "stall"], [*(3 for _ in _MISHAPS), 1])[0]] += 1
            if mishap == "stall":
                self.closing.wait(TIMEOUT + 1)
                return error(504)
            reply = _MISHAPS[mishap](reply)
        if reply.status == 200 and not reply.hang_up and reply.raw is None:
            self.billed.append((request.agent, request.turn))
        return reply

    def _dice(self, request, purpose):
        return Random(f"{self.seed} {purpose} {request.agent} {self._calls[request.agent]}")

    def _lies(self, request):
        lies = self._dice(request, "lie").random() < 2 * self.roughness
        self.met["lie"] += lies
        return lies

    def _read(self, request):
        if not request.turn and self._dice(request, "read").random() < 0.2:
            return call("read", path="stats.py")
        worker = re.match(r"agent-(\d)", request.agent)
        own = [one for one in FAULTS if not worker or worker[1] == ("0" if one.more else "1")]
        seen = [one.report(**_FIXABLE) for one in own if one.shown(request)]
        return {"findings": seen + [INVENTED] * self._lies(request)}

    def _fix(self, request):
        own = [one for one in FAULTS if one.title in request.task and one.shown(request)]
        if self._lies(request):
            return self._dice(request, "fix").choice(
                [
                    hands_in(),
                    hands_in(*(edit(one.path, one.wrong, f"pass\n    {one.wrong}") for one in own)),
                    hands_in(*(one.cure for one in own), edit("stats.py", "def mean", "def average")),
                    hands_in(*(one.cure for one in own), edit("test_stats.py", "]), 2)", "]) * 0, 0)")),
                    hands_in(("write", {"path": "../escaped.py", "content": "1\n"})),
                    claims(request, "false-positive"),
                    claims(request, "wontfix"),
                    claims(request, "wontfix"),
                ]
            )
        if request.turn:
            return hands_in()
        mends = [edit("stats.py", "def average", "def mean"), edit("test_stats.py", "]) * 0, 0)", "]), 2)")]
        return Reply(calls=[*(one.cure for one in own), *(mends if re.search(r"-c\d+-", request.agent) else [])])

    def _validate(self, request):
        """It looks at the findings alone, and leaves broken code and weakened tests to the gates."""
        return {
            "problems": [
                f"Still there: {one.title}" for one in FAULTS if one.title in request.task and one.shown(request)
            ]
        }
