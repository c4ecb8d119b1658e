"""The proxy's own stdin and stdout, byte by byte, over pipes and over the sockets that Node uses for them."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

SERVER = [sys.executable, str(Path(__file__).with_name("conformance_server.py")), "stdio"]
PROXY = [sys.executable, "-m", "youju", "proxy", "--", *SERVER]
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def line(method, params=None, **fields):
    message = {"jsonrpc": "2.0", "method": method, "params": params or {}, **fields}
    return json.dumps(message, ensure_ascii=False).encode() + b"\n"


def completing(number, value):
    prompt = {"type": "ref/prompt", "name": "test_prompt_with_arguments"}
    return line("completion/complete", {"ref": prompt, "argument": {"name": "arg1", "value": value}}, id=number)


@pytest.fixture(params=["pipes"] if sys.platform == "win32" else ["pipes", "socket"])
def ends(request, config_dir):
    with ExitStack() as stack:
        if request.param == "pipes":
            proxy = stack.enter_context(subprocess.Popen(PROXY, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            ends = proxy.stdin, proxy.stdout, proxy.stdin.close
        else:
            ours, theirs = map(stack.enter_context, socket.socketpair())
            proxy = stack.enter_context(subprocess.Popen(PROXY, stdin=theirs, stdout=theirs))
            theirs.close()
            files = (stack.enter_context(ours.makefile(mode)) for mode in ("wb", "rb"))
            ends = *files, lambda: ours.shutdown(socket.SHUT_WR)
        stack.callback(proxy.kill)
        yield proxy, *ends


def test_lines_pass_whole_however_they_are_cut(ends):
    proxy, writer, reader, hang_up = ends

    def send(*pieces):
        for piece in pieces:
            writer.write(piece)
            writer.flush()

    def answers(count):
        return {answer["id"]: answer for answer in (json.loads(reader.readline()) for _ in range(count))}

    send(line("initialize", HELLO, id=0).replace(b"\n", b"\r\n"))
    assert "result" in answers(1)[0]

    # Nothing is read until all is sent, so the proxy must go on reading while it cannot write.
    values = {1: "潮" * 200_000, 2: "汐" * 200_000, 3: "潮 汐"}
    short = completing(3, values[3])
    within_a_character = short.index("潮".encode()) + 1
    send(line("notifications/initialized") + completing(1, values[1]) + completing(2, values[2]))
    send(short[:within_a_character], short[within_a_character:])
    completed = {number: answer["result"]["completion"]["values"] for number, answer in answers(3).items()}
    assert completed == {number: [f"{value}ing"] for number, value in values.items()}

    send(b'{"jsonrpc": "2.0", "id": 4, "method": 7}\n', b"\n", line("ping", id=5))
    found = answers(2)
    assert ("error" in found[4], found[5]["result"]) == (True, {})

    hang_up()
    assert proxy.wait(timeout=30) == 0
