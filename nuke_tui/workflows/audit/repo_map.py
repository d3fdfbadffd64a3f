"""`.nuke/repo-map.md`: what recon learned, reused while its sources are unchanged."""

import re
from datetime import date
from pathlib import Path

from pydantic import ValidationError

from nuke_tui.domain.plan import Context, Plan, Stack
from nuke_tui.domain.text import digest
from nuke_tui.engine.home_files import is_own, read_own
from nuke_tui.repo.tree import Tree
from nuke_tui.resources.templates import render
from nuke_tui.settings.writing import write_atomically
from nuke_tui.store.folders import home

_FILE = "repo-map.md"


def map_stamp(stack: Stack, guides: dict[str, str], tree: Tree) -> str:
    """Changes with the instruction files, the stack and the top folders, and not with an ordinary edit."""
    folders = sorted({path.partition("/")[0] for path in tree.paths if "/" in path})
    return digest(*guides, *guides.values(), *sorted(stack.languages), *stack.libraries, *stack.manifests, *folders)


def load_map(root: Path, stamp: str) -> Context | None:
    found = re.search(rf"^<!-- {stamp} (.*) -->$", read_own(root, _FILE) or "", re.MULTILINE)
    try:
        return Context.model_validate_json(found[1]) if found else None
    except ValidationError:
        return None


def save_map(root: Path, stamp: str, plan: Plan, context: Context) -> None:
    if is_own(root, _FILE):
        text = render("reports/repo-map.md", plan=plan, context=context, today=date.today())
        # Escaped, so that nothing in the notes can close the comment.
        data = context.model_dump_json().replace(">", "\\u003e")
        write_atomically(home(root) / _FILE, f"{text}\n<!-- {stamp} {data} -->\n")
