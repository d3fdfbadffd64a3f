"""Our ast-grep rules for JavaScript and TypeScript."""

import re
from typing import Any

from nuke_tui.domain.findings import Candidate
from nuke_tui.domain.text import lines_of
from nuke_tui.repo.analyzers.rules import Rule, site_at
from nuke_tui.repo.symbols import family_of, parse
from nuke_tui.resources import table

_WAIVER = re.compile(r"eslint-disable-line|biome-ignore|oxlint-disable-line")
_WAIVER_ABOVE = re.compile(r"(?:eslint|oxlint)-disable-next-line|biome-ignore")


class _Check(Rule):
    title: str
    needs: str = ""
    """A pattern that the text must hold for the rule to be tried."""
    rule: dict[str, Any]


def javascript_faults(texts: dict[str, str]) -> list[Candidate]:
    data = table("analyzers-javascript")
    checks = {name: _Check.model_validate(about) for name, about in data["rules"].items()}
    found: dict[object, Candidate] = {}
    for path, text in texts.items():
        root = parse(path, text) if family_of(path) == "JavaScript" and not path.endswith(".d.ts") else None
        if root is None:
            continue
        lines = ["", *lines_of(text)]
        for name, check in checks.items():
            if not (check.applies(path, "") and re.search(check.needs, text)):
                continue
            for node in root.find_all({"rule": check.rule, "utils": data["utils"]}):  # type: ignore[call-overload]
                site = site_at(texts, path, node.range().start.line + 1)
                waived = _WAIVER.search(lines[site.line]) or _WAIVER_ABOVE.search(lines[site.line - 1])
                if not waived and check.applies(path, node.text()):
                    trace = [f"The ast-grep rule {name} matched this line."]
                    found[path, site.line, name] = check.candidate(check.title, [site], trace)
    return list(found.values())
