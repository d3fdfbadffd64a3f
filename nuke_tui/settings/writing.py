"""Writing a file so that a reader, or a crash, sees the old one or the new one."""

import shutil
from pathlib import Path
from uuid import uuid4


def write_atomically(path: Path, content: str | bytes) -> None:
    """A link at `path` is replaced and never followed; a file there passes on its mode."""
    draft = path.with_name(f".{path.name}.{uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as file:
            if path.is_file() and not path.is_symlink():
                shutil.copymode(path, draft)
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
