"""A legacy stdio server with no SDK: it starts in milliseconds, and can misbehave as no SDK would let it.

Its arguments are its label, then the names of any more tools. Every request is appended to the file $HEARD.
"""

import json
import os
import sys
import time
from pathlib import Path

LABEL, *EXTRA = sys.argv[1:]
TOOLS = ["echo", "hello", "progress", "ask", "wait", "hang", "die", "junk", "huge", "garbled", "fail", "grow", *EXTRA]
ODD = {"content": [{"type": "text", "text": "好", "x-block": 1}], "x-top": None, "_meta": {"a/b": [1, None]}}
INSTRUCTIONS = os.environ.get("INSTRUCTIONS", f"Use {LABEL} kindly.")
state = {"asking": {}}


def say(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def text(value):
    return {"content": [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}]}


def call(number, params):  # noqa: C901 - a branch for each tool
    name, arguments = params["name"], params.get("arguments", {})
    if name == "hello":
        return text({**state["hello"], "pid": os.getpid(), "cwd": str(Path.cwd()), "color": os.environ.get("COLOR")})
    if name == "progress":
        for step in range(arguments["steps"]):
            time.sleep(arguments.get("pause", 0))
            say(method="notifications/progress", params={**params["_meta"], "progress": step})
        for level in ("debug", "error"):
            say(method="notifications/message", params={"level": level, "data": level})
    elif name == "ask":
        state["asking"][f"q{number}"] = number
        return say(id=f"q{number}", **arguments)
    elif name == "wait":
        return say(
            method="notifications/progress", params={"progressToken": 0, **params.get("_meta", {}), "progress": 0}
        )
    elif name == "hang":
        time.sleep(600)
    elif name == "die":
        os._exit(7)
    elif name == "junk":
        print('Listening...\n{"level": 30, "id": 1}\n[1, 2\nno newline', end="")
    elif name == "huge":
        return print(json.dumps({"result": text("x" * 3_000_000), "jsonrpc": "2.0", "id": number}), flush=True)
    elif name == "garbled":
        return print(f'{{"jsonrpc": "2.0", "id": {number}, "result": {{"content": [', flush=True)
    elif name == "fail":
        return say(id=number, error={"code": -32001, "message": "No such city", "data": {"city": "Atlantis"}})
    elif name == "grow":
        TOOLS.append("grown")
        say(method="notifications/tools/list_changed")
        for uri in state.get("subscribed", ()):
            say(method="notifications/resources/updated", params={"uri": uri})
    return ODD if name == "echo" else text(f"{LABEL}:{name}")


def answer(number, method, params):
    if method == "initialize":
        state["hello"] = params
        offers = {"tools": {}, "prompts": {}, "resources": {"subscribe": True}, "logging": {}, "completions": {}}
        info = {"name": LABEL, "version": "1"}
        return {**params, "capabilities": offers, "serverInfo": info, "instructions": INSTRUCTIONS}
    if method == "tools/list":
        start = int(params.get("cursor", 0))
        page = [{"name": name, "inputSchema": {"type": "object"}, "x-tool": 1} for name in TOOLS[start : start + 5]]
        page += [{"name": "shapeless"}] if LABEL == "sloppy" else []
        return {"tools": page} | ({"nextCursor": str(start + 5)} if TOOLS[start + 5 :] else {})
    if method == "tools/call":
        return call(number, params)
    if method == "resources/subscribe":
        state.setdefault("subscribed", []).append(params["uri"])
    fixed = {
        "prompts/list": {"prompts": [{"name": "greet"}]},
        "prompts/get": {"messages": [{"role": "user", "content": text(f"{LABEL}:{params.get('name')}")["content"][0]}]},
        "resources/list": {"resources": [{"name": "notes", "uri": f"note://{LABEL}"}]},
        "resources/templates/list": {"resourceTemplates": [{"name": "day", "uriTemplate": f"day://{LABEL}/{{n}}"}]},
        "resources/read": {"contents": [{"uri": params.get("uri"), "text": LABEL}]},
        "completion/complete": {"completion": {"values": [LABEL, params.get("ref", {}).get("name", "")]}},
        **{each: {} for each in ("ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe")},
    }
    return fixed[method] if method in fixed else say(id=number, error={"code": -32601, "message": "Method not found"})


for line in sys.stdin:
    message = json.loads(line)
    if heard := os.environ.get("HEARD"):
        with Path(heard).open("a", encoding="utf-8") as file:
            file.write(line)
    if "method" not in message:
        say(id=state["asking"].pop(message["id"]), result=text(message.get("result") or message["error"]))
    elif (
        "id" in message and (result := answer(message["id"], message["method"], message.get("params", {}))) is not None
    ):
        say(id=message["id"], result=result)
time.sleep(float(os.environ.get("LINGER", 0)))
