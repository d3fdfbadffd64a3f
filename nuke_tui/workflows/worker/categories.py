"""The nine categories, and the lenses that they stand for."""

from collections.abc import Collection, Sequence
from typing import Any

from pathspec import GitIgnoreSpec

from nuke_tui.domain.lenses import Lens
from nuke_tui.domain.plan import Stack
from nuke_tui.domain.sweep.tasks import WORKERS, Category, WorkerTask
from nuke_tui.resources import table
from nuke_tui.resources.lenses import all_lenses
from nuke_tui.resources.templates import render


def _rows() -> list[dict[str, Any]]:
    return list(table("sweep")["categories"])


def sweep_lenses() -> list[Lens]:
    """Every lens, with its category as its charter."""
    own = {
        name: Lens(name=name, charter="", phase="local", looks_for=t) for name, t in table("sweep")["lenses"].items()
    }
    known = {lens.name: lens for lens in all_lenses()} | own
    return [known[name].model_copy(update={"charter": row["name"]}) for row in _rows() for name in row["lenses"]]


def category_of(lens: str) -> str:
    """A lens that no category lists, such as a new analyzer's, is a matter of code quality."""
    return next((str(row["name"]) for row in _rows() if lens in row["lenses"]), "Code Quality")


def first_lenses() -> dict[str, str]:
    return {row["name"]: row["lenses"][0] for row in _rows()}


def owner_of(category: str) -> int:
    return next(int(row["worker"]) for row in _rows() if row["name"] == category)


def assignments_for(stack: Stack, paths: Collection[str]) -> dict[int, list[Category]]:
    return {number: _categories_for(number, stack, paths) for number in WORKERS}


def _categories_for(worker: int, stack: Stack, paths: Collection[str]) -> list[Category]:
    looks_for = {lens.name: lens.looks_for for lens in sweep_lenses()}
    return [
        Category(
            name=row["name"],
            instructions=row["instructions"],
            lenses=row["lenses"],
            patterns_reference="\n".join(f"{name}: {looks_for[name]}" for name in row["lenses"]),
            not_applicable=_lacking(row.get("needs"), stack, paths),
        )
        for row in _rows()
        if row["worker"] == worker
    ]


def _lacking(needs: dict[str, Any] | None, stack: Stack, paths: Collection[str]) -> str | None:
    if needs is None:
        return None
    found = (
        stack.manifests if needs.get("manifest") else any(GitIgnoreSpec.from_lines(needs["files"]).match_files(paths))
    )
    return None if found else f"there is no {needs['what']}"


def rules_for(tasks: Sequence[WorkerTask]) -> str:
    """The same text for one worker as for four, unless a person has reworded a task."""
    instructions = {row["name"]: row["instructions"] for row in _rows()}
    instructions |= {category.name: category.instructions for task in tasks for category in task.categories}
    return render("prompts/sweep-rules.md", instructions=instructions).strip()
