import asyncio
import sys
from contextlib import asynccontextmanager

from nuke_tui.repo.commits import Commits
from nuke_tui.ui.conflict import ConflictScreen
from nuke_tui.wiring.sweeps import collect_start
from nuke_tui.workflows.sweep.request import SweepRequest
from tests.support.user import launching
from tests.sweep.scripts import COPIES, DIVIDE, ESCAPE, README, ROUNDS, SHOP, Fault, by_hand, combined, finish

GREETS = ESCAPE._replace(worker=1, lens="errors", title="A [/bold] name may be None", new="+ str(name) +")


async def ending(user):
    await user.until(lambda: user.state.outcome and not isinstance(user.app.screen, ConflictScreen))
    return user.state.outcome.exit_code


def merged(repo, path):
    return Commits(repo.root).read(combined(repo), path)


@asynccontextmanager
async def conflict(repo, faults):
    def collecting():
        return collect_start(by_hand(repo, faults).root, {}, force=False, publish=False, no_sandbox=False)

    async with launching(repo, {}, "collect", await asyncio.to_thread(collecting)) as user:
        await user.sees("to decide")
        yield user


async def test_each_hunk_shows_its_own_findings_and_is_decided_by_keys(shop):
    async with conflict(shop, [ROUNDS, ESCAPE, DIVIDE, GREETS, README]) as user:
        assert all(words in user.screen for words in (ROUNDS.title, ROUNDS.new, DIVIDE.title, DIVIDE.new, "base"))
        assert GREETS.title not in user.screen
        await user.press("c")
        await user.sees("2 conflicts still open")
        await user.press("space", "z", "j", "space")
        await user.sees(GREETS.title)
        await user.press("k", "space", "c")
        assert await ending(user) == 0

    assert merged(shop, "shop.py").decode() == SHOP.replace(DIVIDE.old, DIVIDE.new).replace(ESCAPE.old, ESCAPE.new)
    assert README.new.encode() in merged(shop, "README.md")


async def test_a_drawing_that_outlasts_the_screen_does_no_harm(shop):
    async with conflict(shop, [ROUNDS, DIVIDE]) as user:
        screen = user.app.screen
        await user.press("space", "c")
        await user.until(lambda: not screen.is_attached)
        await screen._draw()
        assert await ending(user) == 0


async def test_keeping_both_keeps_the_encoding_the_line_ends_and_a_headings_underline(shop):
    text = "Café, déjà vu\r\n\r\nInstall\r\n=======\r\nlast".encode("latin-1")
    shop.commit({"notes.rst": text})
    one = Fault(0, "compliance", "No licence", "notes.rst", "Install\r\n=======", "Licence\r\n======\r\nMIT")
    async with conflict(shop, [one, one._replace(worker=1, title="Vague", new="Set up\r\n=======\r\npip")]) as user:
        await user.press("b", "c")
        assert await ending(user) == 0
    assert merged(shop, "notes.rst") == text.replace(
        one.old.encode(), one.new.encode() + b"\r\nSet up\r\n=======\r\npip"
    )


def change(worker, path, action):
    return Fault(worker, "structure", f"Worker {worker} on {path}", path, "\n", action)


async def test_conflicts_without_hunks_get_a_choice_of_sides(shop):
    shop.commit({"a.bin": b"\0base", "z.txt": "moves\n" * 9})
    faults = [
        change(0, "README.md", lambda tree: tree.git("rm", "README.md")),
        README._replace(worker=1),
        change(0, "a.bin", lambda tree: tree.write({"a.bin": b"\0ours"})),
        change(1, "a.bin", lambda tree: tree.write({"a.bin": b"\0theirs"})),
        change(0, "z.txt", lambda tree: tree.git("mv", "z.txt", "x.txt")),
        change(1, "z.txt", lambda tree: tree.git("mv", "z.txt", "y.txt")),
    ]
    async with conflict(shop, faults) as user:
        await user.sees("The file is deleted.")
        await user.press("b")
        await user.sees("only one side can stay")
        await user.press("space")
        await user.sees("A binary file of 7 bytes")
        await user.press("j", "space")
        await user.sees("Renamed to y.txt")
        await user.press("space", "c")
        assert await ending(user) == 0
    paths = "README.md", "a.bin", "x.txt", "y.txt", "z.txt"
    assert [merged(shop, path) for path in paths] == [None, b"\0theirs", None, b"moves\n" * 9, None]


async def test_an_edit_counts_only_once_no_marker_is_left(shop, tmp_path, monkeypatch):
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import sys\nlines = open(sys.argv[-1]).readlines()\nopen(sys.argv[-1], 'w').writelines(lines[:4] + lines[5:])"
    )
    monkeypatch.setenv("VISUAL", f"{sys.executable} {editor}")
    async with conflict(shop, [ROUNDS, DIVIDE]) as user:
        await user.press("e", "c")
        await user.sees("1 conflict still open")
        (shop.root / ".audit/worktrees/combined/shop.py").write_text(blend := SHOP.replace("/ count", "/ (count or 1)"))
        await user.sees("Every conflict is decided")
        await user.press("c")
        assert await ending(user) == 0
    assert merged(shop, "shop.py").decode() == blend


async def test_leaving_keeps_the_picks_and_a_commit_in_another_terminal_goes_on(shop):
    async with conflict(shop, [ROUNDS, DIVIDE, COPIES]) as user:
        await user.press("escape")
        await user.sees("a answer")
        assert shop.git("-C", ".audit/worktrees/combined", "status", "--porcelain") == ""
        await user.press("a")
        await user.sees("1 to decide")
        await user.press("j", "space", "escape")
        await user.sees("a answer")
        shop.git("-C", ".audit/worktrees/combined", "commit", "--all", "--no-edit")
        assert await ending(user) == 0
    assert merged(shop, "shop.py").decode() == SHOP.replace(DIVIDE.old, DIVIDE.new).replace(COPIES.old, COPIES.new)


async def test_workers_of_other_terminals_appear_live_and_are_collected_when_all_have_finished(shop):
    async with launching(shop, {}, "sweep", SweepRequest(manual=True)) as user:
        await user.sees("nuke-tui worker 0")
        entry = {"id": "x", "category": "Security", "severity": "high", "title": "Leaks", "file": "shop.py", "line": 9}
        finish(shop, 0, findings=[entry])
        await user.sees("Leaks", "1 reported")
        assert user.state.outcome is None
        for number in (1, 2, 3):
            finish(shop, number)
        assert await ending(user) == 0
