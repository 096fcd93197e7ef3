"""An MCP server that lists the tools in a JSON file, two to a page. As a script it uses stdio."""

import json
import os
import sys
from pathlib import Path


def answer(request, tools):
    params = request.get("params") or {}
    if request["method"] == "initialize":
        about = {"name": "listing", "version": "1"}
        result = {"protocolVersion": params["protocolVersion"], "serverInfo": about}
        result |= {"capabilities": {"tools": {}}}
    elif request["method"] == "tools/list":
        start = int(params.get("cursor") or 0)
        result = {"tools": tools[start : start + 2]}
        if tools[start + 2 :]:
            result["nextCursor"] = "2" if os.environ.get("ENDLESS") else str(start + 2)
    elif request["method"] == "tools/call":
        result = {"content": [{"type": "text", "text": "done"}]}
    else:
        return {"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "no"}}
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}


if __name__ == "__main__":
    listed = Path(sys.argv[1])
    listed.with_suffix(".started").touch()
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            print(json.dumps(answer(message, json.loads(listed.read_text()))), flush=True)
