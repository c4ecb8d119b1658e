"""A Youju server on a free loopback port, and clients that carry a token."""

import json
import re
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection

import httpx2
import uvicorn
from mcp import Client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from youju.gateway.core import Gateway
from youju.mcp.server import build_server
from youju.web.app import build_app
from youju.web.listener import listen

TOKENS = [
    {"name": "ann", "token": "ann-key"},
    {"name": "bob", "token": "bob-key", "role": "agent"},
    {"name": "rita", "token": "rita-key", "role": "reviewer"},
]
TRANSPORTS = ["modern", "legacy", "sse"]


@dataclass
class Answer:
    status: int
    headers: object
    json: object


@dataclass
class Service:
    port: int
    process: subprocess.Popen | None = None
    queue: object = None

    def ask(self, who, path, body=None, headers=None):
        """With a body it is a POST. `who` names one of TOKENS, or is None."""
        sent = json.dumps(body) if isinstance(body, dict | list) else body
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, sent, bearer(who) | (headers or {}))
            response = connection.getresponse()
            text = response.read()
        is_json = response.headers.get_content_type() == "application/json"
        return Answer(response.status, response.headers, json.loads(text) if is_json and text else text)

    @asynccontextmanager
    async def client(self, who, transport="modern"):
        url = f"http://127.0.0.1:{self.port}"
        async with httpx2.AsyncClient(headers=bearer(who), timeout=60, trust_env=False) as http:
            if transport == "sse":
                link = sse_client(f"{url}/sse", headers=bearer(who))
            else:
                link = streamable_http_client(f"{url}/mcp", http_client=http)
            async with Client(link, mode="auto" if transport == "modern" else "legacy") as client:
                yield client


def bearer(who):
    return {"Authorization": f"Bearer {who}-key"} if who else {}


@contextmanager
def in_thread(folder, config, *, as_if_on="127.0.0.1"):
    """`youju serve`, in this process. It listens on loopback, whichever address it believes that it has."""
    (folder / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    with closing(Gateway(folder, patience=60)) as gateway, listen("127.0.0.1", 0) as listener:
        app = build_app(build_server(gateway), as_if_on, gateway)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield Service(listener.getsockname()[1], queue=app.state.calls.queue)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def as_command(verb, folder, config):
    (folder / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    command = [sys.executable, "-m", "youju", verb, "--config-dir", str(folder), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield Service(int(re.search(r"127\.0\.0\.1:(\d+)/mcp", process.stderr.readline())[1]), process)
        finally:
            process.kill()
