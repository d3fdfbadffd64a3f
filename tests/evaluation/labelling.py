"""Asking a model which known bugs a ledger holds. The auditors never see the key."""

import asyncio
import json

from nuke_tui.agents import wire
from nuke_tui.agents.gateway import gateway
from nuke_tui.agents.replies import SUBMIT, calls_in
from nuke_tui.agents.schemas import offer, schema_of
from nuke_tui.domain.record import Record

PROMPT = """You compare an audit's findings with a list of known bugs.
A finding matches a bug only if it describes the same faulty behaviour, so that a maintainer who acted on the finding
would fix that bug. Being on the same line or in the same function is not enough.
Call submit with one entry for each bug: its id, the findings that match it (often none), and one sentence why."""


class Match(Record):
    bug: str
    findings: list[str]
    why: str = ""


class Matches(Record):
    matches: list[Match]


def label(model, name, bugs, findings):
    """For each bug's id, its `Match`. Only findings that cite a bug's file are shown."""
    paths = {bug["path"] for bug in bugs}
    shown = {
        "bugs": [{key: bug[key] for key in ("id", "path", "lines", "symbol", "claim")} for bug in bugs],
        "findings": [
            {key: finding[key] for key in ("id", "path", "line", "title", "trace", "fix")}
            for finding in findings
            if any(site["path"] in paths for site in finding["sites"])
        ],
    }
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": json.dumps(shown, indent=1)}]
    tools = [offer(SUBMIT, "Hand in the matches.", schema_of(Matches))]
    params = wire.request(model, f"labeller {name}", messages, tools, 1) | {"max_tokens": model.reply_tokens}
    reply = asyncio.run(gateway().complete(params, model.timeout, lambda _: None))
    given = {match.bug: match for call in calls_in(reply, []) for match in Matches(**call.arguments).matches}
    if missing := [bug["id"] for bug in bugs if bug["id"] not in given]:
        raise SystemExit(f"The labeller said nothing of {', '.join(missing)}. Run the same command again.")
    return given


def outcome(match, findings):
    verdicts = {finding["verdict"] for finding in findings if finding["id"] in match.findings}
    return "found" if verdicts - {"rejected"} else "rejected" if verdicts else "missed"
