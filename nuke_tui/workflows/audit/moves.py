"""Finding remembered code again after its lines moved, or its symbol or file was renamed. Blocking."""

from collections.abc import Iterable

from nuke_tui.domain.findings import Finding, Site
from nuke_tui.domain.grounding import places
from nuke_tui.domain.memory import Dismissal
from nuke_tui.engine.placing import cited_code, symbol_at
from nuke_tui.engine.survey import Ground


def renames(ground: Ground, remembered: Iterable[Dismissal | Finding]) -> dict[str, str]:
    """For a file that is no more, the one file in scope that now holds the very code which was cited in it."""
    changes, tree = ground.survey.changes, ground.source.tree
    texts = {path: text for path, text in ground.texts.items() if path in tree}
    moved = {change.old_path: path for path, change in changes.items() if change.status == "renamed"}
    for one in remembered:
        if one.path in moved or one.path in tree:
            continue
        quote = one.quote if isinstance(one, Dismissal) else one.sites[0].quote
        holders = [
            path
            for path, text in texts.items()
            if quote in text
            and any(cited_code(ground, s) == one.code for s in sightings(ground, Site(path=path, line=1, quote=quote)))
        ]
        if len(holders) == 1:
            moved[one.path] = holders[0]
    return moved


def sightings(ground: Ground, site: Site) -> list[Site]:
    """Everywhere in its file that the site's quote stands, likeliest first."""
    lines = ground.source.lines(site.path) if site.path in ground.source.texts else []
    return [site.model_copy(update={"line": first}) for first, _ in places(site.quote, lines, site.line)]


def fault_site(ground: Ground, old: Finding) -> Site | None:
    """Where the finding's first site is now. A short quote also turns up in code that it was never about."""
    found = [(site, symbol_at(ground, site)) for site in sightings(ground, old.sites[0])]
    sites = [site for site, symbol in found if symbol == old.symbol]
    if found and not sites and all(symbol.name != old.symbol for symbol in ground.source.symbols(old.path)):
        # Its class or function may have been renamed. A mere guess is made only where a skeptic will check it.
        sites = [site for site, symbol in found if symbol.rpartition(".")[2] == old.symbol.rpartition(".")[2]]
        sites = sites or [site for site, _ in found if len(found) == 1 and old.judge]
    return next((site for site in sites if cited_code(ground, site) == old.code), next(iter(sites), None))
