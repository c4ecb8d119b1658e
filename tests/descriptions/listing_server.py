"""A stdio server that lists the tools in the file that it is given, one to a page."""

import json
import sys
from pathlib import Path

tools = json.loads(Path(sys.argv[1]).read_bytes())
for request in map(json.loads, sys.stdin):
    params, reply = request.get("params") or {}, {"error": {"code": -32601, "message": "Method not found"}}
    if request["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "listing", "version": "1"}}
        reply = {"result": {"protocolVersion": params["protocolVersion"], **about}}
    elif request["method"] == "tools/list":
        after = int(params.get("cursor", 0)) + 1
        reply = {"result": {"tools": tools[after - 1 : after]} | ({"nextCursor": str(after)} if tools[after:] else {})}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
