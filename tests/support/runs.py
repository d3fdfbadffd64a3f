"""Runs held in the test's own loop, for what a command line cannot reach: watching, pausing, a second process."""

import asyncio

from nuke_tui.repo.scope import select
from nuke_tui.wiring.launch import Launch
from nuke_tui.workflows.audit.request import AuditRequest


async def open_audit(repo, endpoint, model="openai/scripted", *, watched=False, **flags):
    """A micro audit, ready for `drive`."""
    request = AuditRequest.model_validate({"mode": "micro", "selection": select([], repo.root, repo.root, None)})
    flags |= {"model": model, "api_base": endpoint.flags(model)[-1]}
    launch = Launch(root=repo.root, workflow="audit", request=request, flags=flags)
    return await launch.open(await asyncio.to_thread(launch.prepare), attended=watched)


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.005)


def modules(count, functions):
    """Files whose every function has a name of its own, and three lines."""
    return {
        f"part{n}.py": "".join(f"def step_{n}_{k}(value):\n    return value * {k} + {n}\n\n" for k in range(functions))
        for n in range(count)
    }
