"""A small server on the official SDK: `shop_server.py [PORT]`, over stdio or else HTTP."""

import os
import sys
from typing import Annotated

from mcp.server.mcpserver import Context, MCPServer
from pydantic import BaseModel, Field

server = MCPServer("shop", instructions="Sells things.")


class Order(BaseModel):
    id: str
    kind: str


@server.tool()
def find(kinds: list[str]) -> list[Order]:
    return [Order(id=str(number), kind=kind) for number, kind in enumerate(kinds)]


@server.tool()
async def refund(
    order: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Order"})], ctx: Context
) -> str:
    await ctx.report_progress(1, 2)
    if order == "crash":
        os._exit(1)
    return f"refunded {order}"


@server.tool()
def wipe() -> str:
    return "wiped"


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
