"""The end of a collection: the texts, what is published of them, and clearing the worktrees away. Blocking."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.sweep.tasks import COMBINED, WORKERS, Config, combined_branch, worker_branch, worker_name
from nuke_tui.domain.text import digest
from nuke_tui.engine.desk import Desk
from nuke_tui.repo.branch_folders import retire
from nuke_tui.repo.commits import Commits
from nuke_tui.repo.git import Git
from nuke_tui.repo.merging import contains
from nuke_tui.workflows.collect.deliveries import Delivery
from nuke_tui.workflows.collect.harvest import Harvest
from nuke_tui.workflows.collect.publishing import Publisher


def write_texts(desk: Desk, harvest: Harvest) -> None:
    folder = desk.current / "publish"
    for stale in folder.glob("*.md"):
        stale.unlink()
    for post in filter(None, (harvest.epic(desk.collection().posts), harvest.pull_request(), *harvest.issues())):
        desk.write(folder / f"{post.key}.md", f"# {post.title}\n\n{post.body}")


def publish(desk: Desk, harvest: Harvest, publisher: Publisher, head: str | None, withheld: Sequence[str]) -> list[str]:
    """Gives what a person should know of what was held back."""
    branch, git, notes = combined_branch(harvest.config.name), Git(desk.root), []
    if head and (request := harvest.pull_request()):
        if any(contains(git, head, commit) for commit in withheld):
            notes.append(f"{branch} holds a security fix and the repository is public, so it was not pushed.")
        else:
            publisher.forge.push(head, branch)
            publisher.pull_request(request, branch)
    for issue in harvest.issues():
        publisher.issue(issue)
    publisher.reword(harvest.epic(desk.collection().posts))
    return notes


def clear_away(desk: Desk, config: Config, deliveries: Sequence[Delivery], *, keep_combined: bool) -> Iterator[str]:
    """Every branch with a commit stays, and one from another machine is made. Gives a note for what had to stay."""
    commits, heads = Commits(desk.root), {delivery.branch: delivery.head for delivery in deliveries}
    places = {worker_name(number): worker_branch(number, config.name) for number in WORKERS}
    for name, branch in (places | ({} if keep_combined else {COMBINED: combined_branch(config.name)})).items():
        try:
            with desk.hold(name, patience=0):
                if not retire(desk.root, desk.worktree(name), branch):
                    yield f"{desk.worktree(name)} holds changes of its own, so it was not removed."
                elif heads.get(branch, config.base_commit) != config.base_commit:
                    commits.move_branch(branch, heads[branch])
                elif commits.git.commit(f"refs/heads/{branch}") == config.base_commit:
                    commits.git.maybe("branch", "--delete", "--force", branch)
        except NukeError as error:
            yield str(error)
    with suppress(OSError):
        desk.worktree(COMBINED).parent.rmdir()


def inputs_of(desk: Desk, config: Config) -> str:
    """Changes whenever collecting again could give another result."""
    results = (result.model_dump_json() for result in desk.results(config).values())
    head = Git(desk.root).commit(f"refs/heads/{combined_branch(config.name)}")
    return digest(*results, str(head), str(desk.collection().publish))
