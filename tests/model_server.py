"""A stand-in for an OpenAI-compatible server, on loopback, that streams whatever a test tells it to.

with ModelServer("Yes, that works.") as server:
    server.set_up(home)  # adds [language_model] to config.toml
    ...
    assert "the budget" in server.prompt
"""

import json
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "small-model"
PAUSE = "\0"  # At this place in a reply, the server waits until `go_on` is set or the client hangs up.


class ModelServer(ThreadingHTTPServer):
    def __init__(self, reply="Yes, that works for me."):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply = reply
        self.piece = 3  # characters an event
        self.finish = "stop"  # or "length"; with None, the server breaks off
        self.answer = None  # a status, headers and a body to give instead of the reply
        self.requests = []  # each is the JSON that was sent, with "path" and "headers" added
        self.paused, self.go_on, self.hung_up = threading.Event(), threading.Event(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.go_on.set()
        self.shutdown()
        self.server_close()

    def set_up(self, home, **settings):
        """Makes this the home's language model, and keeps the home's other settings."""
        home.mkdir(parents=True, exist_ok=True)
        path = home / "config.toml"
        others = path.read_text().partition("[language_model]")[0] if path.exists() else ""
        table = {"url": self.url, "model": MODEL} | settings
        lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in table.items())
        path.write_text(f"{others}\n[language_model]\n{lines}")

    @property
    def prompt(self):
        """All the text of the last request."""
        return "\n".join(turn["content"] for turn in self.requests[-1]["messages"])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request | {"path": self.path, "headers": dict(self.headers)})
        if server.answer:
            self._begin(*server.answer)
        elif request["model"] != MODEL:  # as Ollama words it
            error = {"error": {"message": f'model "{request["model"]}" not found, try pulling it first'}}
            self._begin(404, {"Content-Type": "application/json"}, json.dumps(error))
        else:
            try:
                self._stream()
            except ConnectionError:
                server.hung_up.set()

    def _begin(self, status, headers, body=""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def _stream(self):
        server = self.server
        self._begin(200, {"Content-Type": "text/event-stream"})
        self._event({"role": "assistant", "content": None})
        for number, part in enumerate(server.reply.split(PAUSE)):
            if number:
                self._pause()
            for start in range(0, len(part), server.piece):
                self._event({"content": part[start : start + server.piece]})
        if server.finish:
            self._event({}, server.finish)
            self.wfile.write(b"data: [DONE]\n\n")

    def _event(self, delta, finish=None):
        event = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def _pause(self):
        self.server.paused.set()
        while not self.server.go_on.wait(0.01):
            if select.select([self.connection], [], [], 0)[
                0
            ]:  # A client has nothing more to send but its end.
                raise ConnectionError

    def log_message(self, *arguments):
        pass
