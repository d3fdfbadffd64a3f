"""Posting each thing exactly once, however often a sweep is tried again and wherever it is collected. Blocking."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cached_property

from nuke_tui.domain.sweep.collection import Posted
from nuke_tui.domain.sweep.tasks import Config
from nuke_tui.engine.desk import Desk
from nuke_tui.repo.forge import Forge
from nuke_tui.workflows.collect.posts import Post

_CLOCKS_MAY_DIFFER_BY = timedelta(days=1)


class Publisher:
    def __init__(self, desk: Desk, config: Config) -> None:
        self.forge = Forge(desk.root)
        self._desk = desk
        self._config = config

    def issue(self, post: Post) -> Posted:
        return self._once(post, self.forge.open_issue)

    def pull_request(self, post: Post, branch: str) -> Posted:
        base = self._config.base_branch
        return self._once(post, lambda title, body: self.forge.open_pull_request(title, body, branch, base))

    def reword(self, post: Post) -> None:
        self.forge.reword(self.issue(post).number, f"{post.body}\n{self._mark(post)}")

    def _mark(self, post: Post) -> str:
        return f"<!-- nuke-tui {self._config.sweep_id} {post.key} -->"

    @cached_property
    def _on_github(self) -> list[tuple[str, Posted]]:
        since = datetime.fromisoformat(self._config.started_at) - _CLOCKS_MAY_DIFFER_BY
        return self.forge.posts_since(f"{since:%Y-%m-%dT%H:%M:%SZ}")

    def _once(self, post: Post, create: Callable[[str, str], Posted]) -> Posted:
        """A post may have been made although its answer never came, so GitHub is asked for its mark first."""
        posts, mark = self._desk.collection().posts, self._mark(post)
        if post.key in posts:
            return posts[post.key]
        found = next((posted for body, posted in self._on_github if mark in body.splitlines()), None)
        posted = found or create(post.title, f"{post.body}\n{mark}")
        self._desk.note_collection(posts=posts | {post.key: posted})
        return posted
