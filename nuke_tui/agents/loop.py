"""The one conversation loop: call, run the tools, repeat until `submit`."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from nuke_tui.agents.replies import SUBMIT, Message, Reply, ToolCall, calls_in, for_history
from nuke_tui.agents.schemas import fault_in, offer, schema_of
from nuke_tui.agents.tools import Tool
from nuke_tui.resources import table

T = TypeVar("T", bound=BaseModel)
MAX_STEPS = 30
MAX_SECONDS = 3600
_LAST_STEPS = 3
_MAX_CALLS_A_TURN = 20


class AgentError(Exception):
    """The agent gave no report. Whatever it was to read or judge has not been."""


class BadRepliesError(AgentError):
    """The model is at fault, so another try must be a new conversation."""


class TooBigError(AgentError):
    """The request or its answer did not fit. Less work at a time might."""


class CutOffError(TooBigError, BadRepliesError):
    pass


class PromptCutError(TooBigError, BadRepliesError):
    pass


class Receipt(NamedTuple):
    fault: str | None = None
    more: bool = False


class Report(ABC, Generic[T]):
    """Collects what one agent submits."""

    kind: type[T]

    @property
    def schema(self) -> dict[str, Any]:
        return schema_of(self.kind)

    @abstractmethod
    async def take(self, submitted: dict[str, Any]) -> Receipt: ...

    @abstractmethod
    def result(self) -> T | None:
        """What has been accepted, or None when that is not a whole report."""

    def take_prose(self, text: str) -> bool:
        """Whether plain text will do as the report."""
        return False

    def describe(self, result: T) -> str:
        """A few words for the agent's row on the screen."""
        return "done"


class WholeReport(Report[T]):
    """A report that comes in one `submit`, and is right or is sent back."""

    def __init__(self, kind: type[T]) -> None:
        self.kind = kind
        self.accepted: T | None = None

    async def take(self, submitted: dict[str, Any]) -> Receipt:
        try:
            self.accepted = self.kind.model_validate(submitted)
        except ValidationError as error:
            return Receipt(fault=fault_in(error))
        return Receipt()

    def result(self) -> T | None:
        return self.accepted


def offers(tools: Sequence[Tool], report: Report[Any]) -> list[dict[str, Any]]:
    return [*(tool.offer for tool in tools), offer(SUBMIT, table("nudges")["submit"], report.schema)]


class Conversation(Generic[T]):
    def __init__(self, opening: list[Message], tools: Sequence[Tool], report: Report[T]) -> None:
        self._messages = list(opening)
        self._tools = {tool.name: tool for tool in tools}
        self._report = report
        self._answered: Counter[str] = Counter()
        self._this_turn: set[str] = set()
        self._sent_back = False
        self._was_cut_off = False
        self._nudges: dict[str, str] = table("nudges")

    async def run(self, call: Callable[[list[Message]], Awaitable[Reply]], max_steps: int = MAX_STEPS) -> T:
        steps_left, seconds = max_steps, 0.0
        while steps_left:
            reply = await call(self._messages)
            if (result := await self._respond(reply)) is not None:
                return result
            steps_left, seconds = steps_left - 1, seconds + reply.seconds
            if seconds > MAX_SECONDS:
                steps_left = min(steps_left, _LAST_STEPS)
            if steps_left == _LAST_STEPS:
                self._messages[-1]["content"] += f"\n\n{self._nudges['wrap_up']}"
        raise BadRepliesError("it used up its steps or its time without a report")

    async def _respond(self, reply: Reply) -> T | None:
        if reply.prompt_cut:
            raise PromptCutError(f"the server cut the prompt to {reply.input_tokens:,} tokens; raise its context size")
        if reply.cut_off:
            # Nothing in it is used: half a list of findings would pass for a whole one.
            if self._was_cut_off:
                raise CutOffError("its replies were cut off at the token limit")
            self._was_cut_off = True
            self._messages.append({"role": "assistant", "content": "(cut off)"})
            self._messages.append({"role": "user", "content": self._nudges["cut_off"]})
            return None

        if reply.refused:
            reply = Reply(message={"content": "(refused)"}, refused=True)
        self._messages.append(for_history(reply))
        self._this_turn.clear()
        calls = calls_in(reply, list(self._tools))
        receipts = [await self._carry_out(call, number) for number, call in enumerate(calls)]
        submitted = [receipt for receipt in receipts if receipt]
        if not calls:
            if not reply.refused and self._report.take_prose(reply.text):
                return self._report.result()
            submitted = [Receipt(fault="the model refused" if reply.refused else "the reply held no report")]
            nudge = self._nudges["no_report"].format(schema=json.dumps(self._report.schema))
            self._messages.append({"role": "user", "content": nudge})
        if not submitted:
            return None

        fault = next((receipt.fault for receipt in submitted if receipt.fault), None)
        if submitted[-1].more or (fault and not self._sent_back):
            self._sent_back = not submitted[-1].more
            return None
        result = self._report.result()
        if result is None:
            raise BadRepliesError(f"no valid report after it was sent back: {fault}")
        return result

    async def _carry_out(self, call: ToolCall, number: int) -> Receipt | None:
        receipt = None
        if call.name == SUBMIT:
            broken = Receipt(fault="the arguments are not a JSON object")
            receipt = broken if call.arguments is None else await self._report.take(call.arguments)
            text = self._nudges["sent_back"].format(fault=receipt.fault) if receipt.fault else self._nudges["recorded"]
        elif call.name not in self._tools or call.arguments is None:
            text = self._nudges["bad_call"].format(tools=", ".join([*self._tools, SUBMIT]))
        elif number >= _MAX_CALLS_A_TURN:
            text = self._nudges["too_many_calls"]
        else:
            text = await self._tools[call.name].run(call.arguments)

        # The answer is part of what repeats: reading a file again after an edit is progress.
        exchange = json.dumps([call.name, call.arguments, text], sort_keys=True)
        self._answered[exchange] += exchange not in self._this_turn
        self._this_turn.add(exchange)
        if self._answered[exchange] > 3:
            raise BadRepliesError(f"it kept repeating one call of {call.name}")
        if self._answered[exchange] > 1:
            text = self._nudges["repeated"]
        native = {"role": "tool", "tool_call_id": call.id}
        self._messages.append(({"role": "user"} if call.id is None else native) | {"content": text})
        return receipt
