"""SARIF 2.1.0."""

import re
from collections import Counter
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from nuke_tui.domain.findings import Finding, Site
from nuke_tui.domain.state import State
from nuke_tui.domain.text import digest, one_line, plain
from nuke_tui.exports.overview import Overview, level, marks
from nuke_tui.resources import table
from nuke_tui.resources.templates import render

Json = dict[str, Any]
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def sarif(state: State) -> Json:
    overview = Overview(state)
    findings = overview.standing + overview.unapplied + overview.groups["dismissed"]
    lenses = sorted({finding.lens for finding in findings})
    prints = fingerprints([one for name in ("standing", "dismissed", "fixed") for one in overview.groups[name]])
    dismissed = {finding.key for finding in overview.groups["dismissed"]}
    results = [_result(one, lenses.index(one.lens), prints[one.key], one.key in dismissed) for one in findings]
    run = {
        "tool": {"driver": {"name": "nuke-tui", "version": version("nuke-tui"), "rules": list(map(_rule, lenses))}},
        "automationDetails": {"id": f"nuke-tui/{state.workflow}/{state.name}"},
        "invocations": [_invocation(overview)],
        "results": results,
        "properties": {
            "status": state.status.value,
            "scope": plain(state.plan.scope),
            "commit": state.plan.head,
            "coverage": overview.coverage and overview.coverage.model_dump(),
        },
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def fingerprints(findings: list[Finding]) -> dict[str, str]:
    """By key. They rest on the code alone: lines move, and a model words the same fault differently each time."""
    seen: Counter[str] = Counter()
    prints = {}
    for finding in sorted(findings, key=lambda one: (one.line, one.fingerprint, one.key)):
        first_line = finding.sites[0].quote.partition("\n")[0]
        code = digest(finding.path, finding.symbol, finding.lens, "".join(first_line.split()))
        seen[code] += 1
        prints[finding.key] = f"{code}:{seen[code]}"
    return prints


def _braced(text: str) -> str:
    """A single brace would begin a placeholder."""
    return text.replace("{", "{{").replace("}", "}}")


def _message(text: str) -> Json:
    line = one_line(text)
    # Even SARIF's plain text has links, written [text](target).
    return {"text": _braced(re.sub(r"[\\\[\]]", r"\\\g<0>", line) if "](" in line else line)}


def _rule(lens: str) -> Json:
    looks_for = _message(f"Looks for {table('lenses').get(lens, {}).get('looks_for', lens)}.")
    return {"id": lens, "shortDescription": _message(lens), "fullDescription": looks_for, "help": looks_for}


def _location(site: Site) -> Json:
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(site.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": max(1, site.line), "snippet": {"text": plain(site.quote)}},
        }
    }


def _result(finding: Finding, rule: int, fingerprint: str, dismissed: bool) -> Json:
    details = render("exports/sarif-message.md", finding=finding, marks=marks)
    result = {
        "ruleId": finding.lens,
        "ruleIndex": rule,
        "level": level(finding.severity),
        "message": _message(f"{finding.title.rstrip('.')}. Fix: {finding.fix}") | {"markdown": _braced(details)},
        "locations": [_location(finding.sites[0])],
        "relatedLocations": [{"id": at} | _location(site) for at, site in enumerate(finding.sites[1:], 1)],
        # GitHub reads only the second name. Left to fill it in, it would take two faults on one line for one.
        "partialFingerprints": {"nukeFinding/v1": fingerprint, "primaryLocationLineHash": fingerprint},
        "suppressions": [],
        "properties": {
            "id": finding.id,
            "severity": finding.severity.value,
            "verdict": finding.verdict.value,
            "disposition": finding.disposition.value,
            "older": finding.older,
            "labels": finding.labels,
            "proof": finding.proof and finding.proof.result,
        },
    }
    if dismissed and (decision := finding.decision):
        why = one_line(f"{decision.disposition} by {decision.by}: {decision.why}")
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": why}]
    return result


def _invocation(overview: Overview) -> Json:
    state = overview.state
    news = [("warning" if overview.whole else "error", line) for line in overview.caveats]
    news += [("note", note) for note in state.notes]
    invocation = {
        "executionSuccessful": overview.whole,
        "startTimeUtc": _time(state.started),
        "toolExecutionNotifications": [{"level": kind, "message": _message(line)} for kind, line in news],
    }
    return invocation | ({"exitCode": int(state.outcome.exit_code)} if state.outcome else {})


def _time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%SZ}"
