"""An MCP server with four look-alike tools, over made-up data.

Its search is as loose as real ones are: the edition only ranks the hits, so other editions and
customers' remarks come back too. SYNC_SECONDS makes a sync slow, to try a timeout.
"""

from __future__ import annotations

import os
from typing import Any

import anyio
from mcp.server.mcpserver import MCPServer

Record = dict[str, Any]


def specification(edition: int, status: str, item: str, value: str) -> Record:
    return {
        "id": f"SP-P-{edition}",
        "kind": "specification",
        "product_id": "P",
        "edition": edition,
        "status": status,
        "item": item,
        "value": value,
    }


DOCUMENTS = [
    specification(2, "approved", "保管温度", "5〜35℃"),  # 保管温度 is the storage temperature
    specification(3, "approved", "保管温度", "0〜40℃"),
    specification(3, "approved", "使用温度", "10〜30℃"),  # the operating temperature
    specification(4, "draft", "保管温度", "-5〜45℃"),
]
CUSTOMERS = [
    {"kind": "customer_request", "product_id": "P", "company": "Example Trading", "value": "20℃"},
]

server = MCPServer("corp", log_level="WARNING")
syncs: dict[str, str] = {}


def about(product_id: str | None, records: list[Record]) -> list[Record]:
    return [record for record in records if product_id in (None, record["product_id"])]


@server.tool()
def search_documents(
    product_id: str, edition: int | None = None, status: str | None = None, query: str = ""
) -> dict[str, Any]:
    """Search internal documents about a product. `status` is draft or approved."""
    hits = about(product_id, DOCUMENTS + CUSTOMERS)
    hits = [hit for hit in hits if status is None or hit.get("status", status) == status]
    hits.sort(key=lambda hit: (hit.get("edition") != edition, query not in hit.get("item", "")))
    return {"documents": hits}


@server.tool()
def search_customers(product_id: str) -> dict[str, Any]:
    """Search for information about a product in the customer ledger."""
    return {"customers": about(product_id, CUSTOMERS)}


@server.tool()
async def sync_and_search(request_id: str, product_id: str | None = None) -> dict[str, Any]:
    """Import outside documents, update the index, then search it."""
    syncs[request_id] = "completed"  # the change is made even if the answer never arrives
    await anyio.sleep(float(os.environ.get("SYNC_SECONDS", "0")))
    return {"request_id": request_id, "documents": about(product_id, DOCUMENTS)}


@server.tool()
def sync_status(request_id: str) -> dict[str, Any]:
    """Tell what became of a sync request."""
    return {"request_id": request_id, "state": syncs.get(request_id, "never_received")}


if __name__ == "__main__":
    server.run()
