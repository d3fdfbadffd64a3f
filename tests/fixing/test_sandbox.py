import asyncio
import fcntl
import os
import socket
import subprocess
import sys
import venv

import pytest

from nuke_tui.engine.fixing.workshop import EnvironmentFaultError, Workshop
from nuke_tui.engine.questions import WaitingError
from tests.support.fixing import fingerprint, needs_node, needs_sandbox
from tests.support.repos import Repo

pytestmark = needs_sandbox
both_ways = pytest.mark.parametrize("no_sandbox", [False, True], ids=["sandbox", "no sandbox"])


async def shell(gates, command, files=None, timeout=60):
    commits = gates.shop.commits
    async with gates.shop.at(commits.write(commits.head, files or {}, "change")) as sandbox:
        return await sandbox.run(command, timeout=timeout)


async def test_home_and_the_checkout_are_hidden_and_writes_stay_in_the_worktree(repo, gates_in, tmp_path, monkeypatch):
    home = Repo(tmp_path / "home", git=False).write({"diary.txt": "private"}).root
    monkeypatch.setenv("HOME", str(home))
    repo.commit({".gitignore": "local.txt\n"}).write({"local.txt": "private"})
    gates = await gates_in(repo)
    ran = await shell(gates, f"cat ~/diary.txt {repo.root}/local.txt; touch ~/made {repo.root}/made; git log --oneline")

    assert "private" not in ran.output
    assert "change" in ran.output
    assert not (home / "made").exists()
    assert not (repo.root / "made").exists()


async def test_keys_are_removed_and_grants_are_given(repo, gates_in, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "granted-value")
    monkeypatch.setenv("OTHER_URL", "other-value")
    repo.commit({".gitignore": "local.txt\n"}).write({"local.txt": "granted-file"})
    gates = await gates_in(repo, sandbox={"env": ["DATABASE_URL"], "files": ["local.txt"]})
    output = (await shell(gates, "env; cat local.txt")).output

    assert [word in output for word in ("granted-value", "granted-file", "other-value", "API_KEY")] == [1, 1, 0, 0]


async def test_only_the_set_up_has_the_network(repo, gates_in):
    with socket.create_server(("127.0.0.1", 0)) as server:
        reach = f'python -c "import socket; socket.create_connection({server.getsockname()})"'
        gates = await gates_in(repo, {"setup": f"{reach} && echo ready > made"})
        ran = await shell(gates, f"cat made; {reach}")

    assert ran.output.startswith("ready")
    assert "ConnectionRefusedError" in ran.output


async def test_a_set_up_that_fails_is_an_environment_fault(repo, gates_in):
    with pytest.raises(EnvironmentFaultError, match="no registry"):
        await shell(await gates_in(repo, {"setup": "echo no registry; exit 1"}), "true")


@both_ways
@pytest.mark.parametrize("install", ["editable", "finder", "copied"])
async def test_an_installed_project_is_tested_by_the_worktrees_code(repo, gates_in, no_sandbox, install):
    source = "src" if install == "copied" else "lib"
    repo.commit({f"{source}/pkg/__init__.py": "WHERE = 'checkout'\n", ".gitignore": ".venv/\n"})
    venv.create(repo.root / ".venv", symlinks=True)
    (site,) = repo.root.glob(".venv/lib/*/site-packages")
    files = {
        "editable": {"pkg.pth": f"{repo.root}/lib\n"},
        "finder": {"__editable___pkg_finder.py": f"MAPPING: dict[str, str] = {{'pkg': '{repo.root}/lib/pkg'}}\n"},
        "copied": {"pkg/__init__.py": "WHERE = 'copy'"},
    }[install]
    Repo(site, git=False).write(files | {"dependency.py": ""})
    gates = await gates_in(repo, no_sandbox=no_sandbox)
    changed = {f"{source}/pkg/__init__.py": b"WHERE = 'worktree'\n"}

    assert (await shell(gates, "python -c 'import dependency, pkg; print(pkg.WHERE)'", changed)).output == "worktree\n"


async def test_a_toolchain_under_home_is_found_and_its_neighbours_are_not(repo, gates_in, tmp_path, monkeypatch):
    files = {".tools/v1/bin/tool": '#!/bin/sh\ncat "$(dirname "$0")/../lib/data"', ".tools/v1/lib/data": "works"}
    home = Repo(tmp_path / "home", git=False).write(files | {".tools/v1/login": "private"}).root
    (home / ".tools/v1/bin/tool").chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{home}/.tools/v1/bin:{home}:{os.environ['PATH']}")

    assert (await shell(await gates_in(repo), "tool; cat ~/.tools/v1/login 2>/dev/null")).output == "works"


@needs_node
@both_ways
async def test_node_modules_is_borrowed_and_a_workspace_link_leads_to_the_worktree(repo, gates_in, no_sandbox):
    repo.commit({"packages/a/index.js": "module.exports = 'checkout'", ".gitignore": "node_modules\n"})
    repo.write({"node_modules/dependency/index.js": "module.exports = 'in '"})
    (repo.root / "node_modules/a").symlink_to("../packages/a")
    gates, before = await gates_in(repo, {"setup": "npm ci"}, no_sandbox=no_sandbox), fingerprint(repo)[0]
    command = """mkdir node_modules/.cache 2>/dev/null; node -p "require('dependency') + require('a')" """

    ran = await shell(gates, command, {"packages/a/index.js": b"module.exports = 'worktree'"})
    assert (ran.output, fingerprint(repo)[0]) == ("in worktree\n", before)


@both_ways
async def test_a_submodule_is_there_for_the_gates(repo, gates_in, tmp_path, no_sandbox):
    library = Repo(tmp_path / "library").commit({"data.txt": "from the submodule"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "library")
    gates = await gates_in(repo.commit(), no_sandbox=no_sandbox)

    assert (await shell(gates, "cat library/data.txt")).output == "from the submodule"


async def test_a_filter_whose_program_is_missing_leaves_the_worktree_usable(repo, gates_in):
    repo.commit({".gitattributes": "*.bin filter=lfs\n", "big.bin": "pointer"})
    repo.git("config", "filter.lfs.process", "git-lfs-that-is-not-installed")
    repo.git("config", "filter.lfs.required", "true")
    gates = await gates_in(repo)

    assert (await shell(gates, "cat big.bin")).output == "pointer"
    assert "Git LFS" in gates.shop.run.state.notes[0]


async def test_what_a_gate_leaves_behind_is_gone_for_the_next(repo, gates_in):
    gates = await gates_in(repo)
    await shell(gates, "echo junk > junk; echo junk > stats.py")

    assert (await shell(gates, "grep -rl junk . --exclude=.git")).output == ""


SERVER = b"""import fcntl, pathlib, time
lock = open("lock", "w")
fcntl.flock(lock, fcntl.LOCK_EX)
pathlib.Path("serving").touch()
time.sleep(600)
"""


async def serving(folder):
    while not (folder / "serving").exists():
        await asyncio.sleep(0.02)


async def released(path):
    with path.open() as lock:
        await asyncio.to_thread(fcntl.flock, lock, fcntl.LOCK_EX)


@both_ways
async def test_a_cancelled_gate_leaves_no_server_behind(repo, gates_in, no_sandbox):
    gates = await gates_in(repo.commit({"server.py": SERVER}), no_sandbox=no_sandbox)
    async with asyncio.timeout(60), gates.shop.at(gates.shop.commits.head) as sandbox:
        hanging = asyncio.create_task(sandbox.run("python server.py & wait", timeout=600))
        await serving(sandbox.folder)
        hanging.cancel()
        await released(sandbox.folder / "lock")
        await asyncio.wait([hanging])
    assert hanging.cancelled()


async def test_a_command_dies_with_our_process(tmp_path):
    (tmp_path / "server.py").write_bytes(SERVER)
    ours = (
        "import asyncio, os, sys; from nuke_tui.repo.processes import run_process;"
        "asyncio.run(run_process([sys.executable, 'server.py'], sys.argv[1], {}, 600))"
    )
    with subprocess.Popen([sys.executable, "-c", ours, tmp_path]) as process:
        async with asyncio.timeout(60):
            await serving(tmp_path)
            process.kill()
            await released(tmp_path / "lock")
    assert process.returncode == -9


async def test_a_gate_is_stopped_at_its_time_limit(repo, gates_in):
    ran = await shell(await gates_in(repo), "sleep 600", timeout=0.1)

    assert (ran.code, "time limit" in ran.output) == (None, True)


async def test_with_no_sandbox_yes_alone_does_not_approve(repo, run_in, monkeypatch):
    monkeypatch.setattr("nuke_tui.engine.fixing.approval.why_no_sandbox", lambda: "bubblewrap is not installed")
    with pytest.raises(WaitingError, match="NO sandbox"):
        await Workshop.open(await run_in(repo), [], also=["a script"])
    await Workshop.open(await run_in(repo), [], also=["a script"], no_sandbox=True)
    await Workshop.open(await run_in(repo, yes=False), [], also=["a script"])
