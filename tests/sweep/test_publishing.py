import json
import os
import shutil
from tempfile import TemporaryDirectory

import pytest

from nuke_tui.repo.forge import located
from tests.support.repos import Repo
from tests.sweep.github import REPOSITORY, GitHub
from tests.sweep.scripts import (
    COPIES,
    DIVIDE,
    ESCAPE,
    README,
    ROUNDS,
    by_hand,
    combined,
    dispositions,
    history_of,
    result_of,
    script,
)

pytestmark = pytest.mark.skipif(not shutil.which("gh"), reason="gh is not installed")
UNFIXED = README._replace(new=None, title="Tell @octocat that this fixes #7")


@pytest.fixture
def github(shop, tmp_path, monkeypatch):
    remote = Repo(tmp_path / "remote.git", git=False)
    remote.git("init", "-q", "--bare")
    shop.git("remote", "add", "origin", str(remote.root))
    shop.git("push", "-q", "origin", "main")
    for name in [name for name in os.environ if name.startswith("GH_")]:
        monkeypatch.delenv(name)
    # The path of a socket must be short.
    with TemporaryDirectory() as folder:
        Repo(tmp_path / "gh", git=False).write({"config.yml": f"version: '1'\nhttp_unix_socket: {folder}/api\n"})
        for name, value in {"GH_CONFIG_DIR": tmp_path / "gh", "GH_TOKEN": "test", "GH_REPO": REPOSITORY}.items():
            monkeypatch.setenv(name, str(value))
        stand_in = GitHub(f"{folder}/api", remote)
        yield stand_in
        stand_in.close()


def kinds(github):
    return [post["title"].partition(": ")[2] or post["title"].split()[0] for post in github.posts]


def test_publish_pushes_the_branches_and_opens_the_epic_the_pull_request_and_the_issues(shop, endpoint, github):
    script(endpoint, [ESCAPE, UNFIXED])
    result = shop.run("sweep", "--fix", "--publish", *endpoint.flags())

    history, (epic, request, issue) = history_of(shop), github.posts
    assert (result.code, kinds(github)) == (0, ["Audit", "Fixes", "Documentation"])
    assert (history["epic_issue"], history["pr_number"], history["downstream_issues"]) == (1, 2, [3])
    assert {agent["status"] for agent in history["agents"]} == {"completed"}
    assert set(github.branches) == {"main", combined(shop), result_of(shop, 0)["branch"]}
    assert (request["head"], request["base"], ESCAPE.title in request["body"]) == (combined(shop), "main", True)
    assert "#2" in epic["body"] and "#3" in epic["body"]
    assert "`@octocat` that this fixes `#7`" in issue["body"]


def test_nothing_leaves_until_publish_is_given(shop, github):
    by_hand(shop, [DIVIDE, UNFIXED]).run("collect")
    assert (github.posts, github.branches) == ([], ["main"])
    assert (shop.run("collect", "--publish").code, kinds(github)) == (0, ["Audit", "Fixes", "Documentation"])


@pytest.mark.parametrize("lost", ["Fixes", "Documentation"])
def test_each_thing_is_posted_once_although_an_answer_is_lost_and_the_retry_remembers_nothing(shop, github, lost):
    github.posts += [{"number": n, "html_url": "", "title": "Old", "body": None} for n in range(1, 101)]
    github.lose_answer_to = lost
    first = by_hand(shop, [DIVIDE, COPIES._replace(new=None), UNFIXED], "--publish").run("collect")
    assert (first.code, "Bad Gateway" in first.out) == (1, True)

    (shop.root / ".audit/current/collection.json").unlink()
    assert shop.run("collect").code == shop.run("collect").code == 0
    assert sorted(kinds(github)[100:]) == ["Audit", "Documentation", "Fixes", "Performance"]


def test_a_public_repository_learns_nothing_of_security_findings_or_their_fixes(shop, endpoint, github):
    github.private = False
    reworded = ESCAPE._replace(worker=1, lens="correctness", title="Angle brackets in a name break the page", new=None)
    script(endpoint, [ESCAPE._replace(severity="critical"), ROUNDS, reworded, UNFIXED])
    result = shop.run("sweep", "--fix", "--publish", "--json", *endpoint.flags())

    posted, pushed = json.dumps(github.posts), github.remote.git("log", "--all", "--patch")
    assert (result.code, kinds(github)) == (0, ["Audit", "Fixes", "Documentation"])
    assert not any(words in posted + pushed for words in (ESCAPE.title, reworded.title, "&lt;"))
    assert ROUNDS.new in pushed
    assert ESCAPE.new in shop.git("show", f"{result_of(shop, 0)['branch']}:shop.py")
    assert dispositions(result.json)[ESCAPE.title] == "OPEN"


def test_a_branch_that_already_holds_a_security_fix_is_not_pushed_to_a_public_repository(shop, github):
    github.private = False
    by_hand(shop, [ESCAPE, DIVIDE]).run("collect")
    assert "was not pushed" in shop.run("collect", "--publish").out
    assert (github.branches, kinds(github)) == (["main"], ["Audit"])


def test_an_issue_too_long_for_github_says_how_much_is_left_out(shop, github):
    many = [UNFIXED._replace(title=f"Fault {number} " + "word " * 400) for number in range(40)]
    assert by_hand(shop, many, "--publish").run("collect").code == 0
    assert "more are in the run's" in github.posts[-1]["body"]


def test_commits_that_the_user_has_not_pushed_are_never_published(shop, github):
    result = shop.commit({"draft.py": "draft = 1\n"}).run("sweep", "--manual", "--publish")
    assert (result.code, "Push main first" in result.err, github.posts) == (2, True, [])


@pytest.mark.parametrize(
    ("url", "place"),
    [
        ("https://github.com/acme/shop.git", ("github.com", "acme/shop")),
        ("https://user:token@git.example/acme/shop/", ("git.example", "acme/shop")),
        ("git@github.com:acme/shop.js.git", ("github.com", "acme/shop.js")),
        ("ssh://git@ssh.github.com:443/acme/shop", ("github.com", "acme/shop")),
        ("/srv/acme/shop.git", None),
        ("file:///acme/shop", None),
    ],
)
def test_the_repository_is_read_from_the_remotes_address(url, place):
    assert located(url) == place
