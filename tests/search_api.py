"""A search API on loopback, whose answer a test sets."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        self.route, self.query = urlsplit(self.path).path, parse_qs(urlsplit(self.path).query)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append(self)
        answer = self.server.answer
        with suppress(OSError):
            answer(self) if callable(answer) else self.reply(answer)

    def do_POST(self):
        self.do_GET()

    def reply(self, content, status=200, headers=None):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def hang(self):
        self.server.ended.wait()

    def drip(self, opening):
        self.wfile.write(opening)
        while not self.server.ended.wait(0.02):
            self.wfile.write(b" ")

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def search_api(answer):
    """`answer` is the JSON or the bytes to send, or a function of the exchange."""
    with _Server(("127.0.0.1", 0), Exchange) as server:
        server.answer, server.asked, server.ended = answer, [], threading.Event()
        server.origin = f"http://127.0.0.1:{server.server_port}"
        server.url = f"{server.origin}/search"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.ended.set()
            server.shutdown()
