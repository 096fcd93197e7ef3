"""A scripted web site on loopback, and pages to put on it."""

import select
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SAVING_POLICY = """version: 1
rules:
  - id: pages-as-markdown
    when: {tool: WebFetch}
    then: reroute
    action: web-markdown
    with: {hosts: [127.0.0.1]}
"""
PROSE = "".join(
    f"<p>Step {n} of the guide explains one more setting, and what happens without it.</p>"
    for n in range(4)
)


@dataclass(frozen=True)
class Reply:
    body: bytes | str = b""
    kind: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)


def moved(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def tunnel_to(site):
    """A proxy's answer to CONNECT."""

    def relay(request):
        with socket.create_connection(site.server_address) as server:
            request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            other = {server: request.connection, request.connection: server}
            while data := (end := select.select(list(other), [], [])[0][0]).recv(65536):
                other[end].sendall(data)

    return relay


def html(body="", title="Guide", head=""):
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>"
        f"<nav><a href='/'>Home</a></nav><main><h1>Guide</h1>{PROSE}{body}</main></body></html>"
    )


def guide(body="", title="Guide", head=""):
    return Reply(html(body, title, head))


def saved_path(pointer):
    return Path(next(line for line in pointer.split("\n") if line.startswith("/")))


def pdf(*pages, title="Manual"):
    """A PDF with one line of text on each page."""
    courier = "<< /Type /Font /Subtype /Type1 /BaseFont /Courier >>"
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /Title ({title}) >>",
    ]
    for n, text in enumerate(pages):
        stream = f"BT /F1 12 Tf 72 700 Td ({text}) Tj ET"
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] "
            f"/Resources << /Font << /F1 3 0 R /F2 {courier} >> >> /Contents {6 + 2 * n} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer << /Size {size} /Root 1 0 R /Info 4 0 R >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode()


class Site(ThreadingHTTPServer):
    """A route is a `Reply`, or a function of the request that may also answer by itself."""

    daemon_threads = True

    def __init__(self, routes, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = routes
        self.requests = []
        self.connections = 0
        self.port = self.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.002,), daemon=True).start()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def handle_error(self, request, client_address):
        pass

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        route = self.server.routes.get(self.path, Reply("Not found", status=404))
        with suppress(ConnectionError):
            reply = route if isinstance(route, Reply) else route(self)
            if reply is None:
                return
            body = reply.body.encode() if isinstance(reply.body, str) else reply.body
            self.send_response(reply.status)
            headers = {"Content-Type": reply.kind, "Content-Length": len(body), **reply.headers}
            for name, value in headers.items():
                if value != "":
                    self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_CONNECT = do_GET

    def log_message(self, *_):
        pass
