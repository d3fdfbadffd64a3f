"""Where a candidate stands in the code: its symbol, its surroundings, its reach and its age."""

from typing import Any

from nuke_tui.domain.duplicates import fingerprint
from nuke_tui.domain.findings import Candidate, Site
from nuke_tui.domain.text import MASK, digest, lines_of
from nuke_tui.engine.survey import Ground
from nuke_tui.repo.symbols import enclosing

_MARGIN = 3
_MASKED_DIGITS = 3


def symbol_at(ground: Ground, candidate: Candidate | Site) -> str:
    """Blocking. The innermost symbol that holds the fault."""
    around = enclosing(ground.source.symbols(candidate.path), candidate.line)
    return around[-1].name if around else ""


def cited_code(ground: Ground, site: Site) -> str:
    """Blocking. A hash of the innermost symbol around the site, or else of a few lines. Moving it changes nothing."""
    around = enclosing(ground.source.symbols(site.path), site.line)
    start, end = (around[-1].start, around[-1].end) if around else (site.line - _MARGIN, site.line + _MARGIN)
    cited = slice(max(0, start - 1), end)
    code = "\n".join(ground.source.lines(site.path)[cited])
    if MASK in code:
        # Enough of the real text to tell a dummy from the key that replaced it, and too little to guess either by.
        real = lines_of(ground.source.tree.optional_text(site.path) or "")[cited]
        code += " " + digest(*"\n".join(real).split())[:_MASKED_DIGITS]
    return digest(*code.split())[:16]


def is_older(ground: Ground, candidate: Candidate) -> bool:
    """Whether the fault predates the change under review. A site on a changed line outweighs what its author says."""
    changes = ground.survey.changes
    touched = any(
        change.status in ("added", "deleted")
        or any(hunk.new_start < site.line <= max(hunk.new_end, hunk.new_start + 1) for hunk in change.hunks)
        for site in candidate.sites
        if (change := changes.get(site.path))
    )
    return bool(changes) and not touched and candidate.older is not False


def in_scope(ground: Ground, candidate: Candidate) -> bool:
    return any(span.start <= site.line <= span.end for site in candidate.sites for span in ground.spans_of(site.path))


def placement(ground: Ground, candidate: Candidate) -> dict[str, Any]:
    """Blocking. The fields of a finding that follow from its sites."""
    symbol, risks = symbol_at(ground, candidate), ground.survey.terrain.risks
    return {
        "symbol": symbol,
        "fingerprint": fingerprint(candidate, symbol),
        "code": cited_code(ground, candidate.sites[0]),
        "older": is_older(ground, candidate),
        "reach": round(sum(risks.get(path, 0.5) for path in candidate.paths), 1),
    }
