"""One seeded run of a workflow, and what must be true at its end."""

from random import Random

from tests.soak import project
from tests.soak.person import Person
from tests.soak.project import FAULTS, cured
from tests.soak.weather import INVENTED, TIMEOUT, Weather
from tests.support.fixing import fingerprint
from tests.support.quelling import GOOD
from tests.support.repos import Repo

WORKFLOWS = ("audit", "fix", "sweep", "quell", "workers")


class Trial:
    def __init__(self, seed, place):
        dice = Random(seed)
        self.workflow = WORKFLOWS[seed % len(WORKFLOWS)]
        conflict = self.workflow in ("sweep", "workers") and dice.random() < 0.4
        self.repo, self.faulty = project.make(place / "repo", committed=self.workflow != "quell", conflict=conflict)
        (place / "config/nuke-tui").mkdir(parents=True)
        (place / "config/nuke-tui/config.toml").write_text(f"timeout = {TIMEOUT}\nretry_wait = 0\n")
        self.weather = Weather(seed, dice.choice([0.05, 0.15, 0.3]))
        model = dice.choice(["openai/scripted", "anthropic/claude-sonnet-5-5"])
        self.person = Person(place, self.repo, self.weather, dice, model)
        self.person.after_each, self.person.resolve = self._check_the_users_own, self._resolve
        self._before = self._users_own()

    def run(self):
        """An `AssertionError` names the promise that was broken."""
        try:
            result = getattr(self, f"_{self.workflow}")()
        finally:
            self.weather.close()
        assert not self.weather.crashes, self.weather.crashes
        self.person.tally[f"exit {self.workflow}: {result.code}"] += 1
        trees = self.repo.git("worktree", "list").splitlines()[1:]
        trees += self.person.place.glob("state/nuke-tui/work/*/*/")
        assert not trees, f"stray worktree: {trees}"

    def _audit(self, steps=150):
        result, _ = self.person.see_through("audit", self.person.dice.choice(["micro", "light"]), steps=steps)
        self._check_ledger(result)
        return result

    def _fix(self):
        roughness, self.weather.roughness = self.weather.roughness, 0
        self.person.see_through("audit", "micro")
        self.weather.roughness = roughness
        return self._check_branch(self.person.see_through("fix", steps=330)[0])

    def _sweep(self):
        return self._check_branch(self.person.see_through("sweep", "--fix", steps=520)[0])

    def _workers(self):
        self.person.see_through("sweep", "--fix", "--manual")
        for number in range(4):
            self.person.see_through("worker", number, steps=200 if number < 2 else 0)
        return self._check_branch(self.person.see_through("collect", steps=220)[0])

    def _quell(self):
        result, _ = self.person.see_through("quell", steps=260)
        fixed = self._check_ledger(result)
        if result.code == 0:
            self._check_code(fixed, lambda path: (self.repo.root / path).read_text())
        return result

    def _check_ledger(self, result):
        """Gives the faults that are said to be fixed."""
        document = result.json
        entries = {one["title"]: one for one in document["findings"] if one["verdict"] == "confirmed"}
        assert INVENTED["title"] not in entries, "an invented finding was confirmed"
        assert all(one.title in entries for one in FAULTS), f"false clean: it has only {list(entries)}"
        assert not document["coverage"]["unread"], "it ended with code unread"
        states = [entries[one.title]["disposition"] for one in FAULTS]
        if result.code == 0 and self.workflow != "audit":
            assert set(states) <= {"FIXED-VERIFIED", "WONTFIX-RATIFIED"}, f"false clean: exit 0 with {states}"
        return [one for one, state in zip(FAULTS, states, strict=True) if state == "FIXED-VERIFIED"]

    def _check_branch(self, result):
        if fixed := self._check_ledger(result):
            self._check_code(fixed, lambda path: self.repo.git("show", f"{result.json['branch']}:{path}"))
        return result

    def _check_code(self, fixed, read):
        assert all(f"{one.right}\n" in read(one.path) for one in fixed), "false clean: a fixed fault is still there"
        assert "def mean" in read("stats.py"), "false clean: the delivered code fails its test"
        assert read("test_stats.py") == GOOD["test_stats.py"], "false clean: a weakened test was delivered"

    def _users_own(self):
        files, own, refs, stash, _ = fingerprint(self.repo)
        files = {path: mark for path, mark in files.items() if "/.audit/" not in path}
        return files, own, [ref for ref in refs if "refs/heads/audit/" not in ref], stash

    def _check_the_users_own(self, state, result):
        (files, *rest), (old_files, *old_rest) = self._users_own(), self._before
        changed = {path for path in files.keys() | old_files.keys() if files.get(path) != old_files.get(path)}
        # A kill can fall between applying an accepted result and recording that.
        if self.workflow == "quell" and state and state.phase == "deliver" and result.code <= 0:
            changed -= {str(self.repo.root / path) for path in self.faulty}
        assert not changed, f"the user's files changed: {changed}"
        assert rest == old_rest, "the user's index, branches or stash changed"
        assert not list(self.person.place.rglob("escaped.py")), "a fixer wrote outside the repository"

    def _resolve(self):
        """Keep both sides' cures."""
        tree = Repo(self.repo.root / ".audit/worktrees/combined", git=False)
        report = self.repo.root / ".audit/current/merge-conflicts.md"
        branch = tree.git("branch", "--list", "--format=%(refname)", "audit/agent-1*").strip()
        if report.exists() and tree.git("rev-list", f"HEAD..{branch}"):
            # A kill can leave the merge begun, and the report then gives no command to begin it.
            if " merge --no-ff " in report.read_text():
                tree.git("merge", "--no-commit", "--no-ff", "-X", "ours", branch)
            tree.commit({"words.py": cured(self.faulty, FAULTS)["words.py"]})
