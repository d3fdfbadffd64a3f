"""A scripted provider with a prompt cache: a read costs 0.1, a write 1.25, and a prefix works once a reply began."""

import hashlib
import json
import re
import threading
import time
from dataclasses import dataclass

from tests.support import wire
from tests.support.endpoint import Endpoint, Reply, agreeable, call, finding

MODEL = "anthropic/claude-sonnet-5-5"
_FIRST_TOKEN = 0.25
"""The share of a reply's time that passes before it begins."""


@dataclass
class Call:
    role: str
    agent: str
    round: int
    sent: int
    billed: float
    arrived: float


class Provider:
    """With `turns` above one, agents that read use their tools first. With `findings`, auditors report that many."""

    def __init__(self, seconds=0.0, turns=1, findings=0, thinking=0, keep_requests=False):
        self.endpoint = Endpoint()
        self.calls = []
        self._seconds, self._turns, self._findings, self._thinking = seconds, turns, findings, thinking
        self._keep = keep_requests
        self._cached = set()
        self._lock = threading.Lock()
        self.endpoint.on("*", self._answer)
        self.flags = [*self.endpoint.flags(MODEL), "--yes"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.endpoint.close()

    def first_round(self):
        return [one for one in self.calls if one.role == "auditor" and one.round == 1]

    def _answer(self, request):
        if not self._keep:
            self.endpoint.requests.clear()
            self.endpoint.answered.clear()
        prefixes = list(_prefixes(request.body))
        marked = [(name, size) for name, size, mark in prefixes if mark]
        sent, upto = prefixes[-1][1], marked[-1][1] if marked else 0
        with self._lock:
            read = max((size for name, size, _ in prefixes if name in self._cached and size <= upto), default=0)
        billed = 0.1 * read + 1.25 * (upto - read) + sent - upto
        self.calls.append(Call(request.role, request.agent, request.round, sent, billed, time.monotonic()))

        streamed = request.body.get("stream")
        time.sleep(self._seconds * (_FIRST_TOKEN if streamed else 1))
        with self._lock:
            self._cached.update(name for name, _ in marked)
        reply = self._reply(request)
        reply.text = "Thinking. " * (self._thinking * 4 // 10) or None
        reply.input_tokens, reply.cached_tokens, reply.written_tokens = sent, read, upto - read
        reply.midway = (lambda: time.sleep(self._seconds * (1 - _FIRST_TOKEN))) if streamed else None
        return reply

    def _reply(self, request):
        shown = re.findall(r'<file path="([^"]+)"', request.text)
        if shown and request.turn < self._turns - 1:
            return call("read", path=shown[-request.turn % len(shown)], start=1 + request.turn, end=250)
        if request.role == "auditor" and request.round == 1 and self._findings:
            return Reply(calls=[("submit", {"findings": self._found(request)})])
        return Reply(calls=[("submit", agreeable(request))])

    def _found(self, request):
        places = [
            (path, int(line), quote)
            for path, text in re.findall(r'(?s)<file path="([^"]+)"[^\n]*\n(.*?)\n</file>', request.text)
            for line, quote in re.findall(r"(?m)^(\d+)\+?\|\s*(\S.{15,})$", text)
        ]
        chosen = sorted(places, key=lambda place: hashlib.md5(f"{request.seat}{place}".encode()).digest())
        return [
            finding(*place, f"A fault at {place[0]} {place[1]} for {request.seat}", "low" if n % 2 else "medium")
            for n, place in enumerate(chosen[: self._findings])
        ]


def _prefixes(body):
    """After each block of a request in Anthropic's format: the prefix's name, its tokens, and whether it is marked."""
    blocks = [*body.get("tools", ())]
    for content in (body.get("system") or [], *(message["content"] for message in body["messages"])):
        blocks += content if isinstance(content, list) else [{"text": content}]
    running, characters = hashlib.md5(), 0
    for block in blocks:
        bare = {key: value for key, value in block.items() if key != "cache_control"}
        text = wire.text_of([block]) or json.dumps(bare)
        running.update(text.encode())
        characters += len(text)
        yield running.hexdigest(), characters // 4, "cache_control" in block
