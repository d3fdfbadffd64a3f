"""A stand-in for GitHub's REST API on a Unix socket, where a scratch configuration sends all of `gh`'s requests."""

import json
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingUnixStreamServer
from urllib.parse import parse_qs, urlsplit

REPOSITORY = "acme/shop"


class GitHub:
    def __init__(self, socket, remote):
        self.remote = remote
        self.private = True
        self.posts = []
        """Issues and pull requests, which share their numbers."""
        self.lose_answer_to = None
        """A word of a title: that post is made once, and answered with an error."""
        self._server = ThreadingUnixStreamServer(str(socket), _Handler)
        self._server.github = self
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def branches(self):
        return self.remote.git("branch", "--format=%(refname:short)").split()

    def answer(self, method, address, body):
        path, query = urlsplit(address).path.removeprefix(f"/repos/{REPOSITORY}"), parse_qs(urlsplit(address).query)
        if (method, path) == ("GET", ""):
            return 200, {"private": self.private}
        if (method, path) == ("GET", "/issues"):
            size, page = int(query["per_page"][0]), int(query["page"][0])
            return 200, self.posts[(page - 1) * size : page * size]
        if method == "PATCH":
            (post := self.posts[int(path.rpartition("/")[2]) - 1]).update(body)
            return 200, post
        if method != "POST" or path not in ("/issues", "/pulls"):
            return 404, {"message": "Not Found"}
        if len(body["body"]) > 65536 or (path == "/pulls" and not {body["head"], body["base"]} <= set(self.branches)):
            return 422, {"message": "Validation Failed"}
        number = len(self.posts) + 1
        self.posts.append(body | {"number": number, "html_url": f"https://github.test/{REPOSITORY}{path}/{number}"})
        if self.lose_answer_to and self.lose_answer_to in body["title"]:
            self.lose_answer_to = None
            return 502, {"message": "Bad Gateway"}
        return 201, self.posts[-1]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Transfer-Encoding") == "chunked":
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
        status, answer = self.server.github.answer(self.command, self.path, json.loads(body or "{}"))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_PATCH = do_GET
