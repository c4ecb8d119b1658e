"""A bank that speaks MCP on stdio and goes wrong on request: `python bank.py FOLDER`.

It notes every call in FOLDER/calls.jsonl and every payment in FOLDER/payments.jsonl, and pays twice if asked twice.
FOLDER/fault says what the next `transfer` does. It uses no SDK, so that it can break the protocol and starts at once.
"""

import json
import os
import sys
from pathlib import Path

TOOLS = ["transfer", "get_transfer", "echo", "close_account"]


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path.exists() else []


def note(path, row):
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(row) + "\n")


def text(value, **more):
    return {"result": {"content": [{"type": "text", "text": value}], **more}}


def transfer(folder, arguments):
    """None is silence."""
    switch = folder / "fault"
    fault = switch.read_text("utf-8") if switch.exists() else ""
    switch.unlink(missing_ok=True)
    if fault in ("", "pay, hang", "pay, die", "pay, flood", "pay, junk"):
        note(folder / "payments.jsonl", arguments)
    if fault.endswith("die"):
        os._exit(9)
    if fault.endswith("junk"):
        sys.stdout.buffer.write(
            b'Paying...\n{"half": \n\xff\xfe\x00\n[]\n{"jsonrpc": "2.0", "id": "x", "result": {}}\n'
        )
    if fault.endswith("hang"):
        return None
    if fault.endswith("flood"):
        return text("x" * 50_000_000)
    if fault == "refuse":
        return text("Insufficient funds.", isError=True)
    if fault == "error":
        return {"error": {"code": -32602, "message": "No such account.", "data": {"field": "to"}}}
    return text(json.dumps({"status": "done", **arguments}))


def call(folder, name, arguments):
    note(folder / "calls.jsonl", {"tool": name, "arguments": arguments, "pid": os.getpid()})
    if name == "transfer":
        return transfer(folder, arguments)
    if name != "get_transfer":
        return text(arguments.get("text", "done"))
    if (folder / "closed").exists():
        return text("The books are closed for the night.", isError=True)
    found = [row for row in rows(folder / "payments.jsonl") if row["request_id"] == arguments["request_id"]]
    return text(json.dumps([{"status": "done", **row} for row in found]))


def answer(folder, method, params):
    if method == "initialize":
        about = {"name": "bank", "version": "1"}
        return {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}}
    if method == "tools/list":
        return {"result": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]}}
    if method == "tools/call":
        return call(folder, params["name"], params.get("arguments") or {})
    return {"result": {}} if method == "ping" else {"error": {"code": -32601, "message": "Method not found"}}


def serve(folder):
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if "id" in request and (reply := answer(folder, request["method"], request.get("params"))):
            sys.stdout.buffer.write(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}).encode() + b"\n")
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
