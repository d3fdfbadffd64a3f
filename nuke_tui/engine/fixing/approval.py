"""A person's approval of commands, remembered outside the repository."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.plan import Gate
from nuke_tui.domain.questions import Question
from nuke_tui.domain.text import digest, plain
from nuke_tui.engine.run import Run
from nuke_tui.repo.sandbox import why_no_sandbox
from nuke_tui.settings.places import USER_FOLDERS


class DeclinedError(NukeError):
    """A person said no to running the commands."""


def gate_commands(gates: Sequence[Gate]) -> list[str]:
    return [
        f"{gate.prefix} {kind}{' (with the network)' * (kind == 'setup')}: {command}"
        for gate in gates
        for kind, command in gate.model_dump(exclude={"prefix"}, exclude_none=True).items()
    ]


async def approve(run: Run, commands: Sequence[str], *, no_sandbox: bool) -> bool:
    """Returns once the commands may run, and says whether in the sandbox. They are asked about again if they change."""
    lacking = "--no-sandbox was given" if no_sandbox else await asyncio.to_thread(why_no_sandbox)
    name = digest(str(run.root), "open" if lacking else "confined", *commands)
    record = USER_FOLDERS.user_state_path / "approved" / name
    if commands and not record.exists():
        title, body = "Run these commands in the sandbox?", list(map(plain, commands))
        if lacking:
            title = f"Run these commands with NO sandbox ({lacking})?"
            body.append("They, and the tests that a model writes, will have your files and your network.")
        routine = no_sandbox or not lacking
        question = Question(key=f"commands {name}", kind="commands", title=title, body="\n".join(body), routine=routine)
        if not (await run.questions.ask(question)).yes:
            raise DeclinedError("the commands were declined")
        await asyncio.to_thread(_remember, record, [str(run.root), title, *body])
    if lacking and commands:
        run.note(f"Commands ran with no sandbox: {lacking}.")
    return not lacking


def _remember(record: Path, lines: list[str]) -> None:
    record.parent.mkdir(parents=True, exist_ok=True)
    record.write_text("\n".join(lines) + "\n", errors="replace")
