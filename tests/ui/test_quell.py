import pytest

from nuke_tui.workflows.quell.request import QuellRequest
from tests.support.quelling import DIVISION, FAULTY, GOOD, INDEX, claims, hands_in, reviewer
from tests.support.user import launching, watching


@pytest.fixture
def change(empty_repo, endpoint):
    """Two faults, and a fixer who wants to leave both until a person refuses."""

    def fixer(request):
        return hands_in(INDEX.cure) if "a person, refused" in request.task else claims(request, "wontfix")

    endpoint.on("reviewer", reviewer(DIVISION, INDEX))
    endpoint.on("fixer", fixer)
    return empty_repo.commit(GOOD).write(FAULTY)


async def up_to_the_blast_radius(user):
    await user.sees("· commands", "python3 -m unittest", "y approve")
    await user.press("y")
    await user.sees("· blast-radius", "stats.py", "y approve")


async def test_a_quell_is_led_to_accept_by_keys_and_browsed_afterwards(change, endpoint, flags):
    async with launching(change, flags, "quell", QuellRequest(ask=True)) as user:
        await up_to_the_blast_radius(user)
        await user.press("y")
        for _ in range(2):
            await user.sees("y ratify")
            await user.press("y" if DIVISION.wrong in user.screen else "n")
        await user.sees("✓ accepted", "✓ fixed", "– wontfix", "closed", "fixes were applied")
    assert INDEX.right in (change.root / "words.py").read_text()
    endpoint.close()
    async with watching(change.root, change.last_run, (160, 90)) as user:
        await user.sees("✓ accepted")
        await user.press("/", *"is:fixed", "enter")
        await user.sees(f"+    {INDEX.right}")


async def test_narrowing_at_the_blast_radius_declines_the_run_and_plans_a_smaller_one(change, endpoint, flags):
    async with launching(change, flags, "quell", QuellRequest(ask=True)) as user:
        await up_to_the_blast_radius(user)
        await user.press("s")
        await user.sees("Paths or globs")
        await user.press(*"changed words.py", "enter")
        await user.sees("general · changed words.py", "1 file", "y run")
        await user.until(lambda: user.state.outcome)
    assert endpoint.of("fixer") == []
