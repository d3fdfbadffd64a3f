"""Rules that hold for any reply and any order of events."""

import asyncio
import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nuke_tui.agents.faults import provider_error
from nuke_tui.agents.replies import Reply, calls_in, for_history, object_in
from nuke_tui.engine.slots import Slots

PIECES = st.sampled_from(["{", "}", '"', "\\", ":", "[", "]", "```", "</think>", "<think>", '{"tool":', " ", "\n", "1"])
TEXT = st.lists(PIECES | st.text(max_size=4), max_size=20).map("".join)
PROSE = st.text("abc .,:\n`", max_size=30)
REPORTS = st.lists(st.fixed_dictionaries({"title": TEXT, "sites": st.lists(st.just({"line": 1}))}), min_size=1).map(
    lambda findings: {"findings": findings}
)


@given(REPORTS, PROSE, PROSE, st.sampled_from(["", '<think>{"findings": []} {"a"</think>', 'As in {"findings": []}']))
def test_a_report_is_found_whatever_surrounds_it(report, before, after, opening):
    assert object_in(f"{opening}{before}```json\n{json.dumps(report, indent=1)}\n```{after}") == report


@given(REPORTS, st.data())
def test_no_beginning_of_a_report_passes_for_one(report, data):
    text = json.dumps(report)
    assert "findings" not in (object_in(text[: data.draw(st.integers(0, len(text) - 1))]) or {})


@given(TEXT)
@example('{"a": ' + "9" * 5000 + "}")
@example('{"a": ' + "[" * 100_000)
@example('{"a"' * 200_000)
def test_no_text_breaks_the_parser_or_the_next_request(text):
    native = {"tool_calls": [{"id": "1", "function": {"name": "submit", "arguments": text}}]}
    for message in ({"content": text}, native):
        assert all(isinstance(call.arguments, dict | None) for call in calls_in(Reply(message=message), ["read"]))
    assert for_history(Reply(message={"content": text}))["content"].strip()
    [call] = for_history(Reply(message=native))["tool_calls"]
    assert isinstance(json.loads(call["function"]["arguments"], strict=False), dict)


@given(
    st.integers(1, 6),
    st.lists(st.tuples(st.sampled_from(["ask", "ask", "end", "cancel", "grow", "hold", "pause"]), st.integers(0, 9))),
)
def test_slots_never_admit_too_many_and_lose_nobody(most, steps):
    async def scenario():
        slots, inside, tasks, ends = Slots(4, most), set(), [], []

        async def work(priority, end):
            async with slots.take(priority):
                inside.add(end)
                try:
                    assert len(inside) <= most
                    await end.wait()
                finally:
                    inside.remove(end)

        for step, number in steps:
            if step == "ask":
                ends.append(asyncio.Event())
                tasks.append(asyncio.create_task(work(number, ends[-1])))
            elif step == "end" and ends:
                ends[number % len(ends)].set()
            elif step == "cancel" and tasks:
                tasks[number % len(tasks)].cancel()
            elif step == "grow":
                slots.grow()
            elif step == "hold":
                slots.hold(0)
            elif step == "pause":
                slots.pause(number > 4)
            assert 1 <= slots.limit <= most
            for _ in range(number % 3):
                await asyncio.sleep(0)
        slots.pause(False)
        for end in ends:
            end.set()
        async with asyncio.timeout(30):
            results = await asyncio.gather(*tasks, return_exceptions=True)
        assert not any(isinstance(result, Exception) for result in results)

    asyncio.run(scenario())


@given(st.lists(st.integers(0, 5)))
def test_slots_go_by_priority_and_then_by_arrival(priorities):
    async def scenario():
        slots, order = Slots(1, 1), []

        async def work(at, priority):
            async with slots.take(priority):
                order.append((priority, at))

        slots.pause(True)
        asyncio.get_running_loop().call_soon(lambda: asyncio.get_running_loop().call_soon(slots.pause, False))
        await asyncio.gather(*(work(*pair) for pair in enumerate(priorities)))
        return order

    assert asyncio.run(scenario()) == sorted((priority, at) for at, priority in enumerate(priorities))


@pytest.mark.parametrize(
    ("status", "message", "kind"),
    [
        (429, "Limit of 3 requests per min reached. Add a card on the billing page.", "rate"),
        (429, "You exceeded your current quota. Please retry in 20s.", "rate"),
        (400, "Budget has been exceeded!", "fatal"),
        (400, "the request exceeds the available context size", "overflow"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice', "no-tools"),
        (429, "Quota exceeded for metric: free_tier_requests, limit: 0. Please retry in 41s.", "fatal"),
        (400, "You have reached your specified API usage limits.", "fatal"),
        (400, "Incorrect API key provided", "fatal"),
        (400, "The provided model identifier is invalid.", "fatal"),
        (400, "x/y is not a valid model ID", "fatal"),
        (400, "This model's maximum prompt length is 131072", "overflow"),
        (404, "No endpoints found that support tool use.", "no-tools"),
        (400, "Thinking level MEDIUM is not supported for this model.", "no-effort"),
        (400, "`max_tokens` must be greater than `thinking.budget_tokens`.", "no-effort"),
        (400, "The maximum tokens you requested exceeds the model limit of 8192.", "reply-limit"),
        (400, "`thinking` blocks in the latest assistant message cannot be modified.", "stale-thinking"),
        (400, "Failed to call a function. Please adjust your prompt.", "passing"),
        (400, "The prompt was filtered", "refused"),
        (None, "Connection reset", "passing"),
    ],
)
def test_an_error_is_told_by_its_status_and_its_words(status, message, kind):
    assert provider_error(message, status=status).kind == kind


@pytest.mark.parametrize(
    ("header", "seconds"), [("2", 2), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", None), ("", None)]
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert provider_error("", retry_after=header).retry_after == seconds


def test_an_error_in_json_gives_its_sentence_and_its_wait():
    fault = provider_error("""b'{"error": {"code": 429, "message": "Busy. Please retry in 41.5s."}}'""", status=429)
    assert (str(fault), fault.retry_after) == ("HTTP 429: Busy. Please retry in 41.5s.", 41.5)
