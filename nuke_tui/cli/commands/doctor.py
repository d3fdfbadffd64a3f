"""`nuke-tui doctor`."""

import click

from nuke_tui.cli.options import json_option, repository_option, root_of
from nuke_tui.cli.output import say, say_json
from nuke_tui.domain.text import counted, one_line


@click.command(short_help="Check git, settings, models, gates and the sandbox.")
@click.option("--model", metavar="NAME", help="Check this model instead of those in the settings.")
@click.option("--api-base", metavar="URL", help="The model's endpoint.")
@json_option
@repository_option
def doctor(as_json: bool, **flags: str | None) -> int:
    """Check what runs depend on, and say how to mend what is wrong. Exits 1 if a check fails.

    Each model gets one tiny call, with no source in it. None of the repository's commands is run.
    """
    import asyncio

    from nuke_tui.wiring.doctor import examine

    checks = asyncio.run(examine(root_of(), flags))
    failed = sum(check.result == "fail" for check in checks)
    if as_json:
        say_json({"schema": 1, "ok": not failed, "checks": [check._asdict() for check in checks]})
    else:
        for check in checks:
            say(f"{check.result:<5} {check.subject:<9} {one_line(check.found)}")
            if check.mend:
                say(f"{'':<15} → {one_line(check.mend)}")
        say(f"\n{counted(failed, 'check')} failed." if failed else "\nNo check failed.")
    return 1 if failed else 0
