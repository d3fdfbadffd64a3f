"""`nuke-tui quell`."""

import re
from typing import Any

import click

from nuke_tui.cli.commands.resume import resume
from nuke_tui.cli.completion import run_names
from nuke_tui.cli.options import SEVERITY, Common, root_of, running_options, working_folder
from nuke_tui.cli.sandbox_option import no_sandbox_option

_PROFILES = ("general", "refactor")
_SPELLED_OUT = ("base", "commit", "floor", "engines", "profile", "max-cycles", "budget", "uncommitted", "ask")
_ANSWERS = next(option for option in resume.params if option.name == "answers")


class _Quell(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`floor=high` is `--floor high`."""
        takes_value = {name for option in self.params if not getattr(option, "is_flag", True) for name in option.opts}
        given = list(args)
        for at, word in enumerate(args[: args.index("--")] if "--" in args else args):
            name, equals, value = word.partition("=")
            name = name.replace("_", "-")
            if name in _SPELLED_OUT and (equals or name == "uncommitted") and not (at and args[at - 1] in takes_value):
                given[at] = f"--{name}{equals}{value}"
        return super().parse_args(ctx, given)


def _runs_or_paths(context: click.Context, argument: click.Parameter, typed: str) -> list[Any]:
    resuming = (context.params.get("words") or ())[:1] == ("resume",)
    return (run_names if resuming else click.Path().shell_complete)(context, argument, typed)


@click.command(cls=_Quell, params=[_ANSWERS], short_help="Review and fix a change until no finding is left.")
@click.argument("words", nargs=-1, metavar="[refactor | resume [RUN]] [PATH]...", shell_complete=_runs_or_paths)
@click.option("--uncommitted", is_flag=True, help="The changes since HEAD.  [default]")
@click.option("--base", metavar="REF", help="The changes since this branch left REF, uncommitted ones included.")
@click.option("--commit", metavar="SHA", help="The changes of one commit.")
@click.option("--floor", type=SEVERITY, help="The least severity that must reach zero.  [default: medium]")
@click.option("--engines", metavar="A+B", help="Reviewers: LiteLLM models, codex, claude, or tri.")
@click.option("--profile", type=click.Choice(_PROFILES), help="refactor forbids any change of behaviour.")
@click.option("--max-cycles", type=click.IntRange(1), metavar="N", help="The cap on cycles.  [default: 6]")
@click.option("--ask", is_flag=True, help="Wait for approval after the first review, before any fix.")
@click.option("--accept-baseline", is_flag=True, help="Go on though gates fail already, or there are none.")
@click.option("--no-apply", is_flag=True, help="Leave an accepted result as a patch.")
@no_sandbox_option
@running_options
def quell(common: Common, words: tuple[str, ...], answers: dict[str, bool], **options: Any) -> int:
    """Review a change, fix what is found, run the gates and review again, until nothing is open at the floor.

    The work is done on a copy. Only an accepted result is applied to your files, and `undo` takes it back.
    Options can also be written as base=main or floor=high.
    """
    given = {name: value for name, value in options.items() if value}
    if words[:1] == ("resume",):
        return _resume(common, words[1:], answers, given)
    if answers:
        raise click.UsageError("--answer goes with `quell resume`.")
    if words[:1] == ("refactor",):
        words = words[1:]
        if given.setdefault("profile", "refactor") != "refactor":
            raise click.UsageError("`refactor` and --profile general contradict each other.")
    if given.get("profile") == "refactor" and "accept_baseline" in given:
        raise click.UsageError("A refactor needs green tests, so it does not take --accept-baseline.")
    scopes = [f"--{name}" for name in ("uncommitted", "base", "commit") if options[name] not in (None, False)]
    if len(scopes) > 1:
        raise click.UsageError(f"Choose one of {' and '.join(scopes)}.")
    engines = [name.strip() for name in re.split("[+,]", options["engines"] or "") if name.strip()]
    if empty := [name for name in ("base", "commit", "engines") if options[name] is not None and name not in given]:
        raise click.UsageError(f"--{empty[0]} is empty.")

    from nuke_tui.cli.running import start
    from nuke_tui.repo.scope import select
    from nuke_tui.wiring.launch import Launch
    from nuke_tui.workflows.quell.request import QuellRequest

    root = root_of()
    selection = select(words, root, working_folder(), given.get("base"))
    if selection.diff == "staged" or (selection.diff == "branch" and scopes not in ([], ["--base"])):
        raise click.UsageError(f"`{selection.diff}` does not go with this. Write a folder as ./{selection.diff}.")
    or_whole = not scopes and selection.diff is None
    kind = {"diff": "commit", "ref": given["commit"]} if "commit" in given else {"diff": selection.diff or "changed"}
    chosen = {"selection": selection.model_copy(update=kind), "or_whole": or_whole, "engines": engines}
    request = QuellRequest.model_validate(given | chosen | {"apply": not options["no_apply"]})
    return start(Launch(root=root, workflow="quell", request=request, flags=common.flags, yes=common.yes), common)


def _resume(common: Common, names: tuple[str, ...], answers: dict[str, bool], given: dict[str, Any]) -> int:
    cycles = given.pop("max_cycles", None)
    if given:
        option = next(iter(given)).replace("_", "-")
        raise click.UsageError(f"A quell keeps its terms, so `resume` does not take --{option}. Start a new one.")
    if len(names) > 1:
        raise click.UsageError("`quell resume` takes one run. Write a folder named resume as ./resume.")

    from nuke_tui.cli.running import resume_run

    name = next(iter(names), None)
    return resume_run(root_of(with_runs=True), name, common, workflow="quell", answers=answers, rounds=cycles)
