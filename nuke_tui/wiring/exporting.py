"""Reading a run for one of the export formats."""

from pathlib import Path
from typing import Any

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.summary import document
from nuke_tui.exports.comment import comment
from nuke_tui.exports.page import page
from nuke_tui.exports.sarif import sarif
from nuke_tui.store.archive import Archive
from nuke_tui.store.log import EventLog


async def exported(folder: Path, run_dir: str, form: str) -> str | dict[str, Any]:
    """A text, or a JSON document."""
    async with await EventLog.open(folder) as log:
        state, archive = log.state, Archive(log)
        if not state.workflow:
            raise NukeError(f"{folder.name} was stopped before it began, so there is nothing to export.")
        match form:
            case "sarif":
                return sarif(state)
            case "markdown":
                return comment(state)
            case "html":
                paths = {path for finding in state.findings.values() for path in finding.paths}
                return page(state, {path: await archive.file(path) or "" for path in paths})
        return document(state, run_dir)
