"""Someone who sees a command through its kills, failures and questions, and checks the run after each."""

import asyncio
import sqlite3
import time
from collections import Counter
from contextlib import closing

from nuke_tui.domain.findings import Disposition
from nuke_tui.store import folders
from nuke_tui.store.log import EventLog
from tests.soak import mortal

_MOST_LEGS = 30


class Person:
    def __init__(self, place, repo, weather, dice, model):
        self.place, self.repo, self.weather, self.dice = place, repo, weather, dice
        self.flags = ["--json", "--yes", *weather.flags(model)]
        self.tally = Counter()
        self.diary = []
        self.after_each = lambda state, result: None
        self.resolve = None
        """Settles a merge conflict with plain git."""

    def see_through(self, *command, steps=0):
        """Gives the last result and the state. Kills fall among the command's first `steps` steps."""
        dice, older = self.dice, set(folders.run_folders(self.repo.root))
        kills, books, arguments = dice.randint(1, 3) if steps else 0, _Books(), command
        budget = dice.randrange(8_000, 60_000) if steps and dice.random() < 0.3 else None
        for _ in range(_MOST_LEGS):
            death = (dice.randrange(steps), dice.choice([0, 0, 0.002, 0.01])) if kills else None
            self.weather.requests.clear()
            self.weather.billed.clear()
            result = self._run([*arguments, *self.flags, *(["--budget", budget] if budget else [])], death)
            folder, state = self._latest(older)
            if killed := result.code == mortal.KILLED:
                kills, steps = kills - 1, max(1, steps * 2 // 3)
                self.tally[f"kill {command[0]}: {state.phase if state and state.phase else 'start'}"] += 1
            assert killed or (state and result.code in (0, 1, 3, 4)), f"exit {result.code}: {result.err[-600:]}"
            self.after_each(state, result)
            if state is None:
                continue
            books.check(folder, state, self.weather, killed)
            reason = (state.outcome and state.outcome.reason) or ""
            if not killed and "budget" in reason:
                budget += dice.randrange(10_000, 200_000)
                self.tally["budget reached"] += 1
            elif result.code in (0, 1):
                return result, state
            arguments = ["resume", folder.name, *self._decide(state, books)]
        raise AssertionError(f"no end after {_MOST_LEGS} tries: {result.err[-600:]}")

    def _run(self, arguments, death=None):
        result = mortal.run(self.place, arguments, death)
        self.diary.append(f"$ {' '.join(map(str, arguments))}  # {death}: exit {result.code}\n{result.err}")
        self.tally["processes"] += 1
        assert result.code is not None, "it hangs"
        assert "Traceback" not in result.err, result.err[-600:]
        assert not list(self.repo.root.glob(".nuke/*/crash.log")), "it crashed"
        deadline = time.monotonic() + 10
        while left := mortal.survivors(self.place):
            assert time.monotonic() < deadline, f"stray process: {left}"
            time.sleep(0.02)
        return result

    def _latest(self, older):
        for folder in set(folders.run_folders(self.repo.root)) - older:
            if (state := asyncio.run(_read(folder))).workflow:
                return folder, state
        return None, None

    def _decide(self, state, books):
        """Gives the arguments that answer what waits."""
        answers = []
        standing = [one for one in state.findings.values() if one.open and one.id.startswith("F-")]
        if standing and not state.status.finished and self.dice.random() < 0.2:
            one = self.dice.choice(standing)
            assert self._run(["dismiss", state.name, one.id, "--as", "wontfix", "--why", "Meant."]).code == 0
            books.dismissed.add(one.key)
            self.tally["decisions"] += 1
        for question in state.waiting:
            if question.kind == "conflict":
                self.resolve()
                self.tally["conflicts"] += 1
            elif question.kind == "wontfix" and question.finding not in books.dismissed:
                yes = books.answers.setdefault(question.key, self.dice.random() < 0.5)
                answers += ["--answer", f"{question.id}={'yes' if yes else 'no'}"]
                self.tally["decisions"] += 1
        return answers


class _Books:
    """What one run has paid for and been told, to hold its later processes to."""

    def __init__(self):
        self.stored, self.done, self.dismissed, self.answers = set(), set(), set(), {}

    def check(self, folder, state, weather, killed):
        with closing(sqlite3.connect(folder / folders.DATABASE)) as db:
            stored = set(db.execute("SELECT conversation, turn FROM calls"))
            late = str(db.execute("SELECT data FROM events WHERE data LIKE '%no whole reply within%'").fetchall())
        asked = {(request.agent, request.turn) for request in weather.requests}
        # On a busy machine a good reply can miss the time limit, and is then rightly asked for again.
        billed = Counter(one for one in weather.billed if f'"{_agent(one)}"' not in late)
        again = (asked & self.stored) | {one for one in asked if _agent(one) in self.done}
        again |= {one for one, times in billed.items() if times > 1}
        assert not again, f"paid twice: {again}"
        assert killed or stored >= billed.keys(), f"paid for and not kept: {billed.keys() - stored}"
        assert stored >= self.stored and state.usage.calls == len(stored), "the usage misses calls"
        self.stored, self.done = stored, {name for name, one in state.agents.items() if one.status == "done"}

        if state.budget and state.budget.unit == "tokens":
            assert state.usage.spent("tokens") <= state.budget.limit, f"budget overrun: {state.usage}"

        ratified = set()
        for key, yes in self.answers.items():
            assert killed or key in state.answers, f"lost answer: {key}"
            if key in state.answers and state.questions[key].finding not in self.dismissed:
                assert state.answers[key].yes == yes, f"changed answer: {key}"
                ratified |= {state.questions[key].finding} if yes else set()
        waived = {key for key, one in state.findings.items() if one.disposition is Disposition.WONTFIX}
        assert self.dismissed <= waived, f"lost dismissal: {self.dismissed - waived}"
        assert not state.status.finished or ratified <= waived, f"lost ratification: {ratified - waived}"
        assert waived <= self.dismissed | ratified or state.workflow == "collect", "a WONTFIX that no person gave"


async def _read(folder):
    """Also a run that was killed before its first event."""
    async with await EventLog.open(folder) as log:
        return log.state


def _agent(call):
    return call[0].partition(".")[0]
