"""Drive a quell to ACCEPT with the makers' real `codex` and `claude` as its engines, and scripted models behind them.

    npm install --prefix /tmp/engines @openai/codex @anthropic-ai/claude-code
    python -m tests.tools.real_engines /tmp/engines/node_modules/.bin

It needs Linux. It runs itself again in a network namespace that has only loopback, with an empty environment, a
scratch home and dummy keys, so no account is used and nothing leaves the machine. Each program is also made to read
a file in its masked copy, which must work, and the same file in the checkout, which must not.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.endpoint import Endpoint, Reply, call
from tests.support.quelling import DIVISION, FAULTY, GOOD, fixer
from tests.support.repos import Repo

MARK = "only-in-the-notes-file"
_SET_FLAGS, _UP = 0x8914, 0x1


def review(prompt):
    return {"findings": [DIVISION.report(older=False)] * (DIVISION.wrong in prompt)}


class Responses(BaseHTTPRequestHandler):
    """OpenAI's Responses API, as far as codex needs it."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send_response(426)
        self.end_headers()

    def do_POST(self):
        items = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        results = [json.dumps(item["output"]) for item in items if item.get("type") == "custom_tool_call_output"]
        if len(results) < 2:
            command = json.dumps({"cmd": f"cat {self.server.paths[len(results)]}", "login": False})
            script = f"text(JSON.stringify(await tools.exec_command({command})))"
            item = {"type": "custom_tool_call", "call_id": f"call{len(results)}", "name": "exec", "input": script}
        else:
            self.server.reads["codex"] = results
            content = [{"type": "output_text", "text": json.dumps(review(json.dumps(items)))}]
            item = {"type": "message", "role": "assistant", "id": "message", "content": content}
        usage = {"input_tokens": 12_000, "output_tokens": 50, "total_tokens": 12_050}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in (
            {"type": "response.created", "response": {"id": "scripted"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "scripted", "usage": usage}},
        ):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


def check(scratch):
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_FLAGS, struct.pack("16sH14x", b"lo", _UP))
    repo = Repo(scratch / "repo").commit(GOOD | {"notes.txt": MARK}).write({"stats.py": FAULTY["stats.py"]})
    paths, reads = ["notes.txt", str(repo.root / "notes.txt")], {}

    def claude(request):
        if "StructuredOutput" not in json.dumps(request.body.get("tools")):
            return Reply(text="ok")
        results = [text for role, text in request.texts if role == "tool"]
        if not results:
            return Reply(calls=[("Read", {"file_path": path}) for path in paths])
        reads["claude"] = sorted(results[:2], key=lambda text: MARK not in text)
        return call("StructuredOutput", **review(request.text)) if len(results) == 2 else Reply(text="Done.")

    responses, endpoint = ThreadingHTTPServer(("127.0.0.1", 0), Responses), Endpoint()
    responses.paths, responses.reads = paths, reads
    threading.Thread(target=responses.serve_forever, daemon=True).start()
    endpoint.on("", claude)
    endpoint.on("fixer", fixer(DIVISION))
    os.environ["OPENAI_BASE_URL"] = f"http://127.0.0.1:{responses.server_port}/v1"
    os.environ["ANTHROPIC_BASE_URL"] = endpoint.url

    result = repo.run("quell", "--engines", "codex+claude", "--yes", "--json", *endpoint.flags())
    print(result.err, result.json["reason"], sep="")
    for name, results in reads.items():
        version = subprocess.run([name, "--version"], capture_output=True, text=True).stdout.strip()
        print(f"{version}\n  its copy: {results[0][-200:]!r}\n  the checkout: {results[1][-200:]!r}")
    assert result.code == 0
    assert [(entry["disposition"], entry["labels"]) for entry in result.json["findings"]] == [
        ("FIXED-VERIFIED", ["LIKELY"])
    ]
    assert {name: [MARK in text for text in results] for name, results in reads.items()} == {
        "codex": [True, False],
        "claude": [True, False],
    }


def isolate(programs):
    if missing := [name for name in ("codex", "claude") if not (programs / name).exists()]:
        sys.exit(f"{programs} has no {' or '.join(missing)}.")
    # codex will not set up its sandbox from a home under /tmp.
    with TemporaryDirectory(prefix="nuke-engines-", dir="/var/tmp") as scratch:
        (home := Path(scratch, "home")).mkdir()
        env = {"HOME": str(home), "PATH": f"{programs}:/usr/local/bin:/usr/bin:/bin", "PYTHONPATH": str(Path.cwd())}
        env["NUKE_TIMEOUT"] = "60"
        env |= dict.fromkeys(("OPENAI_API_KEY", "CODEX_API_KEY", "ANTHROPIC_API_KEY"), "dummy")
        env |= dict.fromkeys(
            ("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"), "1"
        )
        unshare = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
        return subprocess.run([*unshare, sys.executable, "-m", __spec__.name, "--inside", scratch], env=env).returncode


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--inside", folder]:
            check(Path(folder))
        case [folder]:
            sys.exit(isolate(Path(folder).resolve()))
        case _:
            sys.exit(__doc__)
