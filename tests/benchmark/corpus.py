"""Real code of a given size, from the libraries that are installed beside nuke-tui."""

import sysconfig
from pathlib import Path

from tests.support.repos import Repo

LIBRARIES = ("textual", "rich", "aiohttp", "jinja2", "mypy", "litellm", "openai", "botocore", "hypothesis", "pygments")


def corpus(root: Path, lines: int) -> Repo:
    packages, files = Path(sysconfig.get_path("purelib")), {}
    for file in (file for name in LIBRARIES for file in sorted((packages / name).rglob("*.py"))):
        if lines <= 0:
            break
        files[str(file.relative_to(packages))] = data = file.read_bytes()
        lines -= data.count(b"\n")
    assert lines <= 0, "the installed libraries are too small"
    return Repo(root).commit(files)


def source_tokens(repo: Repo) -> int:
    """Of the files that an audit reads, at the endpoint's four characters a token."""
    files = repo.run("audit", "plan", "--json").json["plan"]["files"]
    return sum(len((repo.root / path).read_text()) for path in files) // 4


def change_lines(repo: Repo, files: int, lines: int):
    """Edit `lines` indented lines, in runs of ten, in each of `files` files that are spread over the repository."""
    large = [path for path in sorted(repo.root.rglob("*.py")) if path.read_text().count("\n") > 4 * lines + 100]
    for path in large[:: len(large) // files][:files]:
        rows = path.read_text().split("\n")
        code = [at for at, row in enumerate(rows) if row.startswith("    ") and not row.endswith("\\")]
        runs = -(-lines // 10)
        for at in [at for n in range(runs) for at in code[n * len(code) // runs :][:10]][:lines]:
            rows[at] += "  # changed"
        path.write_text("\n".join(rows))
