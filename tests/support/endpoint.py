"""A scripted model on loopback, in the wire formats of `wire.py`. Only the model is fake."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import wire


@dataclass
class Request:
    role: str
    agent: str
    body: dict
    headers: dict
    path: str

    @property
    def messages(self):
        return self.body.get("messages") or wire.as_messages(self.body)

    @property
    def texts(self):
        """Each message's text as (role, text). Anthropic's blocks are told apart again."""
        system = [("system", wire.text_of(self.body["system"]))] if "system" in self.body else []
        return system + [part for message in self.messages for part in wire.parts_of(message)]

    @property
    def text(self):
        return "\n".join(text for _, text in self.texts)

    @property
    def task(self):
        """The last message of the opening."""
        roles = [role for role, _ in self.texts] + ["assistant"]
        return self.texts[roles.index("assistant") - 1][1]

    @property
    def last(self):
        return self.texts[-1][1]

    @property
    def turn(self):
        return sum(message["role"] == "assistant" for message in self.messages)

    @property
    def ids(self):
        """The candidates or ledger entries that the task names."""
        return list(dict.fromkeys(re.findall(r"^### ([CFUR]-\d+)", self.task, re.MULTILINE)))

    @property
    def round(self):
        return int(found[1]) if (found := re.search(r"-r(\d+)-", self.agent)) else 1

    @property
    def seat(self):
        return re.sub(r"(-r\d+)?-(outline)?\d+[a-z]*(\.\d+)?$", "", self.agent)

    @property
    def outline(self):
        return "outline" in self.agent


@dataclass
class Reply:
    """What a script answers. A plain dict is short for `submit` with it, and a string for text."""

    calls: list = field(default_factory=list)
    """(name, arguments); arguments given as a string are sent as they are."""
    text: str | None = None
    cut_off: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    written_tokens: int = 0
    status: int = 200
    headers: dict = field(default_factory=dict)
    hang_up: bool = False
    """Close the connection before the reply's end."""
    midway: object = None
    """Called once a streamed reply has begun."""
    refused: bool = False
    thinking: str | None = None
    usage: bool = True
    more: dict = field(default_factory=dict)
    """Further fields of a chat completion's message, or of Gemini's candidate. A list is streamed a piece at a time."""
    searched: str | None = None
    """A query that the provider's own web search ran."""
    raw: bytes | None = None
    """The whole body, instead of one in the wire format."""


def call(name, **arguments):
    return Reply(calls=[(name, arguments)])


def error(status, message="scripted failure", **headers):
    return Reply(status=status, text=message, headers={k.replace("_", "-"): str(v) for k, v in headers.items()})


def finding(path, line, quote, title="The total is divided by zero", severity="high", lens="correctness", **more):
    return {
        "lens": lens,
        "severity": severity,
        "justification": "It crashes on valid input.",
        "title": title,
        "sites": [{"path": path, "line": line, "quote": quote}],
        "trace": ["Call it with nothing.", "It raises."],
        "fix": "Guard the empty case.",
        "refutation": "Callers might never do so, but one does.",
    } | more


def verdicts(request, verdict="confirm", **more):
    return {"verdicts": [{"id": name, "verdict": verdict, "reason": "Checked."} | more for name in request.ids]}


def agreeable(request):
    """Finds nothing, confirms everything and passes everything."""
    if request.role in ("skeptic", "adjudicator"):
        return verdicts(request)
    return {
        "scout": {"conventions": "Keep it small.", "architecture": "One package."},
        "researcher": {"quality_bar": "Use pathlib."},
        "auditor": {"findings": []},
        "reviewer": {"findings": []},
        "architect": {"tasks": []},
        "fixer": {"summary": "Nothing to do."},
    }.get(request.role, {"problems": []})


class Endpoint:
    """`on(role, script)` sets what a role answers. A script that returns None leaves it to `agreeable`."""

    def __init__(self):
        self.requests = []
        self.answered = []
        """The requests whose reply was sent whole."""
        self.crashes = []
        self.closing = threading.Event()
        """A script that should stall waits for this."""
        self.ollama = {"model_info": {"scripted.context_length": 16384}, "capabilities": ["completion", "tools"]}
        """What an Ollama server says of its model."""
        self.responses = True
        """Whether it has OpenAI's Responses API, which a gateway may lack."""
        self._scripts = {}
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def on(self, role, script):
        """`role` may be `*`. `script` is a function of the request, or the answer itself."""
        self._scripts[role] = script

    def of(self, role):
        return [request for request in self.requests if request.role == role]

    def flags(self, model="openai/scripted"):
        return [
            "--model",
            model,
            "--api-base",
            self.url if model.startswith(("anthropic", "ollama")) else f"{self.url}/v1",
        ]

    def answer(self, request):
        self.requests.append(request)
        answer = None
        for script in (self._scripts.get("*"), self._scripts.get(request.role), agreeable):
            if answer is None:
                answer = script(request) if callable(script) else script
        if isinstance(answer, dict):
            return Reply(calls=[("submit", answer)])
        return Reply(text=answer) if isinstance(answer, str) else answer

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        endpoint = self.server.endpoint
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/api/show":
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(endpoint.ollama).encode())
            return
        if self.path.endswith("/responses") and not endpoint.responses:
            self.send_error(404)
            return
        role, _, agent = self.headers.get("X-Nuke-Agent", "").partition(" ")
        headers = {name.title(): value for name, value in self.headers.items()}
        request = Request(role, agent, json.loads(raw), headers, self.path)
        try:
            reply = endpoint.answer(request)
        except Exception as crash:
            endpoint.crashes.append(crash)
            reply = error(400, f"the script crashed: {crash!r}")
        kind, pieces = wire.encode(request, reply, reply.input_tokens or len(raw) // 4)
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in (reply.headers | {"Content-Type": kind}).items():
                self.send_header(name, value)
            self.end_headers()
            for number, piece in enumerate(pieces[: len(pieces) // 2] if reply.hang_up else pieces):
                self.wfile.write(piece)
                if number == min(2, len(pieces) - 1) and reply.midway:
                    reply.midway()
            if reply.status == 200 and not reply.hang_up:
                endpoint.answered.append(request)
