"""`gatekeeper export` against a loopback server, decoded with the official protocol package."""

import gzip
import json
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from google.protobuf import json_format
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as service
from support import GATEKEEPER

from gatekeeper.store import audit


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        own, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        status = 413 if len(body) > own.largest else own.status
        body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
        request = service.ExportLogsServiceRequest()
        if self.headers["Content-Type"] == "application/json":
            json_format.Parse(body, request)
        else:
            request.ParseFromString(body)
        if status == 200:
            own.last = (self.path, self.headers, request.resource_logs[0].resource)
            own.records += request.resource_logs[0].scope_logs[0].log_records
        self.send_response(status)
        self.end_headers()
        self.wfile.write(own.answer)

    def log_message(self, *_):
        pass


@pytest.fixture
def collector():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.largest, server.answer, server.records = 200, 10**9, b"", []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def host(make_host, collector):
    made = make_host("rules: [{id: no-helm, when: {command: helm}, then: deny}]\n", in_process=True)
    made.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{collector.server_port}/base/"
    return made


def write(host, numbers):
    for number in numbers:
        audit.AuditLog(host.state).record(audit.AuditEntry("PreToolUse", call=str(number)))


def received(collector):
    return [int(json.loads(each.body.string_value)["call"]) for each in collector.records]


def plain(attributes):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in attributes}


@pytest.mark.parametrize("protocol", ["http/protobuf", "http/json"])
def test_a_record_arrives_whole_by_the_standard_variables(host, collector, protocol):
    host.env |= {
        "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc",
        "OTEL_EXPORTER_OTLP_LOGS_PROTOCOL": protocol,
        "OTEL_EXPORTER_OTLP_HEADERS": "authorization=Basic%20YQ==, tenant=a",
        "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
        "OTEL_RESOURCE_ATTRIBUTES": "site=east",
    }
    host.before("Bash", {"command": "helm list"})
    assert host.cli("export").returncode == 0
    (record,), (line,), (path, headers, resource) = collector.records, host.audit(), collector.last
    assert (path, headers["authorization"]) == ("/base/v1/logs", "Basic YQ==")
    assert plain(resource.attributes).items() >= {("service.name", "gatekeeper"), ("site", "east")}
    assert json.loads(record.body.string_value) == line and record.severity_text == "WARN"
    assert record.time_unix_nano == round(audit.moment(line["time"]) * 1000) * 10**6
    said = plain(record.attributes)
    assert (said["log.record.uid"], said["gatekeeper.code"]) == (line["id"], "no-helm")


def test_an_outage_longer_than_the_log_is_kept_loses_and_repeats_nothing(
    host, collector, monkeypatch
):
    monkeypatch.setattr(audit, "ROTATE_BYTES", 500)
    write(host, range(6))
    assert host.cli("export").returncode == 0
    collector.status = 503
    write(host, range(6, 80))
    assert host.cli("export").returncode == 2 and audit.set_aside_files(host.state)
    collector.status = 200
    assert host.cli("export").returncode == host.cli("export").returncode == 0
    assert received(collector) == list(range(80)) and not audit.set_aside_files(host.state)


def test_what_waits_is_bounded_and_a_loss_is_told(host, collector, monkeypatch):
    monkeypatch.setattr(audit, "ROTATE_BYTES", 1)
    monkeypatch.setattr(audit, "MOST_SET_ASIDE", 3)
    write(host, range(2))
    host.cli("export")
    write(host, range(2, 40))
    assert len(audit.set_aside_files(host.state)) == 3
    assert "is gone" in host.cli("export").stderr


def test_a_damaged_or_unfinished_line_holds_nothing_up(host, collector):
    write(host, [0])
    with (host.state / audit.FILE).open("ab", buffering=0) as log:
        log.write(b'nonsense\n{"version":1,"call":"1","tool":"\\ud800"}\n{"version":1,"ca')
        assert "1 damaged line" in host.cli("export").stderr
        log.write(b'll":"2"}\n')
    host.cli("export")
    assert received(collector) == [0, 1, 2]


def test_a_batch_that_is_too_large_is_split_and_a_rejection_is_told(host, collector):
    write(host, range(20))
    partly = {"rejected_log_records": 1, "error_message": "too old"}
    collector.answer = service.ExportLogsServiceResponse(partial_success=partly).SerializeToString()
    collector.largest = 3000
    assert "rejected 1 record: too old" in host.cli("export").stderr
    assert received(collector) == list(range(20))


@pytest.mark.parametrize(
    "setting", ["PROTOCOL=grpc", "HEADERS=hush", "ENDPOINT=hush", "TIMEOUT=1s"]
)
def test_a_bad_setting_is_named_and_not_quoted(host, setting):
    name, _, value = f"OTEL_EXPORTER_OTLP_{setting}".partition("=")
    host.env[name] = value
    done = host.cli("export")
    assert done.returncode == 2 and name in done.stderr and value not in done.stderr


def test_following_waits_out_an_outage_alone_and_ends_cleanly(host, collector):
    write(host, [0])
    collector.status = 503
    argv = [GATEKEEPER, "export", "--follow"]
    with subprocess.Popen(argv, env=host.env, stderr=subprocess.PIPE) as follower:
        try:
            assert b"Trying again" in follower.stderr.readline()
            assert "another `gatekeeper export`" in host.cli("export").stderr
            collector.status, deadline = 200, time.monotonic() + 30
            write(host, [1])
            while len(collector.records) < 2 and time.monotonic() < deadline:
                time.sleep(0.05)
        finally:
            follower.terminate()
    assert follower.returncode == host.cli("export").returncode == 0
    assert received(collector) == [0, 1]
