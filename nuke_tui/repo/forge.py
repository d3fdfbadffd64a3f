"""GitHub, through `gh`: the repository that `origin` names. Blocking."""

import json
import os
import re
import shutil
import subprocess
from functools import cached_property
from pathlib import Path
from typing import Any

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.sweep.collection import Posted
from nuke_tui.domain.text import one_line
from nuke_tui.repo.git import Git
from nuke_tui.repo.merging import contains

REMOTE = "origin"
_URL = re.compile(
    r"(?:\w+://(?:[^/@]*@)?(?P<host>[^/:]+)(?::\d+)?/|(?:[^/@]*@)?(?P<scp>[^/:]+):)(?P<repo>[\w.-]+/[\w.-]+)/?"
)
_NAME = re.compile(r"(?:(?P<host>[^/]+)/)?(?P<repo>[\w.-]+/[\w.-]+)")
_NO_PROMPTS = {"SSH_ASKPASS_REQUIRE": "force", "SSH_ASKPASS": "false", "GH_PROMPT_DISABLED": "1"}
_PLAIN_OUTPUT = {"GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""}
_PAGE = 100
_SECONDS = 120


def located(url: str) -> tuple[str, str] | None:
    """The host and `owner/name` in a remote's address."""
    found = _URL.fullmatch(url)
    return found and ((found["host"] or found["scp"]).removeprefix("ssh."), found["repo"].removesuffix(".git"))


def fetch(git: Git, branch: str) -> None:
    """Bring in the branch's commits, if the remote has it. No ref changes."""
    git.run(
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-write-fetch-head",
        "--refmap=",
        REMOTE,
        f"refs/heads/{branch}",
        env=_NO_PROMPTS,
    )


class Forge:
    """Making one needs no network, and says what is missing."""

    def __init__(self, root: Path) -> None:
        self._git = Git(root)
        program, url = shutil.which("gh"), self._git.maybe("remote", "get-url", "--push", REMOTE)
        if program is None:
            raise NukeError("--publish needs the GitHub CLI, `gh`, on the PATH. Install it and run `gh auth login`.")
        if url is None:
            raise NukeError(f"--publish needs a remote named {REMOTE}.")
        named = _NAME.fullmatch(os.environ.get("GH_REPO", ""))
        place = located(url)
        # The repository that is asked whether it is public must be the one that is pushed to.
        if named and (place is None or place[1].lower() == named["repo"].lower()):
            place = named["host"] or (place[0] if place else ""), named["repo"]
        if place is None:
            raise NukeError(f"{REMOTE} is not a GitHub address. Name its repository with GH_REPO=[HOST/]OWNER/NAME.")
        self._program = os.path.abspath(program)  # noqa: PTH100 (a link must stay a link)
        self._host, self._repo = place

    def _api(self, method: str, path: str, **body: Any) -> Any:
        command = [self._program, "api", "--method", method, f"repos/{self._repo}{path}"]
        command += (["--hostname", self._host] if self._host else []) + (["--input", "-"] if body else [])
        try:
            done = subprocess.run(
                command,
                input=json.dumps(body).encode(),
                capture_output=True,
                cwd=Path(self._program).anchor,
                env=os.environ | _NO_PROMPTS | _PLAIN_OUTPUT,
                timeout=_SECONDS,
                check=False,
            )
            if not done.returncode:
                return json.loads(done.stdout)
            cause = os.fsdecode(done.stderr + done.stdout)
        except (subprocess.TimeoutExpired, ValueError) as error:
            cause = str(error)
        raise NukeError(f"gh could not {method} {self._repo}{path.partition('?')[0]}: {one_line(cause, 400)}")

    @cached_property
    def public(self) -> bool:
        """True unless GitHub says otherwise."""
        return self._api("GET", "").get("private") is not True

    def push(self, commit: str, branch: str) -> None:
        options = ("--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        self._git.run("push", *options, REMOTE, f"{commit}:refs/heads/{branch}", env=_NO_PROMPTS)

    def posts_since(self, time: str) -> list[tuple[str, Posted]]:
        """Issues and pull requests, each with its text. A listing is up to date at once, and a search is not."""
        posts: list[Any] = []
        while len(posts) % _PAGE == 0:
            query = f"state=all&direction=asc&since={time}&per_page={_PAGE}&page={len(posts) // _PAGE + 1}"
            if not (page := self._api("GET", f"/issues?{query}")):
                break
            posts += page
        return [(post.get("body") or "", _posted(post)) for post in posts]

    def open_issue(self, title: str, body: str) -> Posted:
        return _posted(self._api("POST", "/issues", title=title, body=body))

    def open_pull_request(self, title: str, body: str, branch: str, base: str) -> Posted:
        return _posted(self._api("POST", "/pulls", title=title, body=body, head=branch, base=base))

    def reword(self, number: int, body: str) -> None:
        self._api("PATCH", f"/issues/{number}", body=body)


def _posted(post: Any) -> Posted:
    return Posted(number=post["number"], url=post["html_url"])


def check_publishable(root: Path, branch: str, commit: str) -> None:
    """A pushed branch takes its history along, so all of that must be on the remote already."""
    Forge(root)
    if not contains(Git(root), f"refs/remotes/{REMOTE}/{branch}", commit) or branch == "HEAD":
        cure = "Check out a branch" if branch == "HEAD" else f"Push {branch}"
        raise NukeError(f"--publish needs the swept commit to be on a branch of {REMOTE}. {cure} first.")
