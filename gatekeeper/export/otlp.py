"""Audit records as OTLP logs over HTTP, set up by the standard variables.

The SDK's exporter is not used: it tells neither why a request failed nor what was rejected.
"""

from __future__ import annotations

import gzip
import json
import re
import ssl
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import httpx
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import (
    ExportLogsServiceRequest,
    ExportLogsServiceResponse,
)
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.logs.v1 import logs_pb2

from gatekeeper.export.faults import BadSetting, NotSent, TooLarge
from gatekeeper.store.log_lines import LogLine
from gatekeeper.version import __version__

_PREFIX = "OTEL_EXPORTER_OTLP_"
_TYPES = {"http/protobuf": "application/x-protobuf", "http/json": "application/json"}
_STANDARD = {"id": "log.record.uid", "user": "user.name", "machine": "host.name"}
_LARGEST_ANSWER = 64 * 1024


class Collector:
    """Raises BadSetting. No message has a header's value, or more of the address than its host."""

    def __init__(self, env: Mapping[str, str]) -> None:
        def setting(name: str, default: str = "") -> str:
            return (env.get(f"{_PREFIX}LOGS_{name}") or env.get(_PREFIX + name) or default).strip()

        base = (env.get(f"{_PREFIX}ENDPOINT") or "http://localhost:4318").strip().removesuffix("/")
        try:
            self.url = httpx.URL(
                env.get(f"{_PREFIX}LOGS_ENDPOINT", "").strip() or f"{base}/v1/logs"
            )
        except httpx.InvalidURL:
            self.url = httpx.URL()
        _require(self.url.scheme in ("http", "https") and self.url.host, "ENDPOINT", "an HTTP URL")
        self.name = self.url.netloc.decode()
        self.type = _TYPES.get(setting("PROTOCOL", "http/protobuf"), "")
        _require(self.type, "PROTOCOL", " or ".join(_TYPES))
        packing, timeout = setting("COMPRESSION", "none").lower(), setting("TIMEOUT", "10000")
        _require(packing in ("none", "gzip"), "COMPRESSION", "gzip or none")
        _require(re.fullmatch(r"[0-9]{1,9}", timeout), "TIMEOUT", "a number of milliseconds")
        self.packs, self.seconds = packing == "gzip", int(timeout) / 1000 or 3600
        headers = _pairs(setting("HEADERS"))
        lines = (f"{key} {value}" for key, value in headers.items())
        is_fit = all(re.fullmatch(r"[\w.-]+ [ -~]+", each, re.ASCII) for each in lines)
        _require(is_fit, "HEADERS", "a list such as key=value,other=value")
        headers |= {"content-type": self.type} | (
            {"content-encoding": "gzip"} if self.packs else {}
        )
        self.resource = {"service.name": "gatekeeper", "service.version": __version__}
        self.resource |= _pairs(env.get("OTEL_RESOURCE_ATTRIBUTES", ""))
        self.resource["service.name"] = (
            env.get("OTEL_SERVICE_NAME") or self.resource["service.name"]
        )
        try:
            authority = setting("CERTIFICATE")
            trust = ssl.create_default_context(cafile=authority) if authority else None
            trust = trust or httpx.create_ssl_context()
            if own := setting("CLIENT_CERTIFICATE"):
                trust.load_cert_chain(own, setting("CLIENT_KEY") or None)
        except OSError as error:
            raise BadSetting(
                f"a certificate or key in {_PREFIX}* cannot be read: {error}"
            ) from None
        self.client = httpx.Client(headers=headers, verify=trust, timeout=self.seconds)

    def close(self) -> None:
        self.client.close()

    def send(self, records: Sequence[LogLine]) -> tuple[int, str]:
        """Raises NotSent. Returns how many records the collector rejected for good, and why."""
        request = ExportLogsServiceRequest()
        logs = request.resource_logs.add()
        logs.resource.attributes.extend(_attributes(self.resource))
        scope = logs.scope_logs.add()
        scope.scope.name, scope.scope.version = "gatekeeper", __version__
        scope.log_records.extend(map(_log_record, records))
        body = request.SerializeToString()
        if is_json := self.type == "application/json":
            body = json_format.MessageToJson(request, use_integers_for_enums=True).encode()
        answer, said = (
            ExportLogsServiceResponse(),
            self._post(gzip.compress(body) if self.packs else body),
        )
        with suppress(DecodeError, json_format.ParseError, UnicodeError):
            if is_json:
                json_format.Parse(said, answer, ignore_unknown_fields=True)
            else:
                answer.ParseFromString(said)
        return answer.partial_success.rejected_log_records, answer.partial_success.error_message

    def _post(self, body: bytes) -> bytes:
        deadline, said = time.monotonic() + self.seconds, b""
        try:
            with self.client.stream("POST", self.url, content=body) as response:
                if not response.is_success:
                    fault = TooLarge if response.status_code == 413 else NotSent
                    raise fault(f"{self.name} answered with status {response.status_code}")
                if "html" in response.headers.get("content-type", ""):  # as a hotel's network does
                    raise NotSent(f"{self.name} answered with a web page, so it is no collector")
                with suppress(httpx.HTTPError):  # it has the records, whatever else it has to say
                    for chunk in response.iter_bytes():
                        said += chunk
                        if len(said) > _LARGEST_ANSWER or time.monotonic() > deadline:
                            break
        except httpx.HTTPError as error:
            cause = error if isinstance(error, httpx.NetworkError) else type(error).__name__
            raise NotSent(f"{self.name} cannot be reached ({cause})") from None
        return said


def _require(is_met: object, name: str, expected: str) -> None:
    if not is_met:
        raise BadSetting(f"{_PREFIX}{name} must be {expected}")


def _pairs(text: str) -> dict[str, str]:
    pairs = (each.partition("=") for each in text.split(",") if each.strip())
    return {unquote(key).strip(): unquote(value).strip() for key, _, value in pairs}


def _log_record(record: LogLine) -> logs_pb2.LogRecord:
    """Its body is the line itself. Its attributes are the plain fields, for searching."""
    fields = {key: value for key, value in record.data.items() if key != "time"}
    fields |= {f"monitor.{key}": value for key, value in record.part("monitor").data.items()}
    named = {_STANDARD.get(key, f"gatekeeper.{key}"): value for key, value in fields.items()}
    is_loud = record.ruling.is_loud
    return logs_pb2.LogRecord(
        time_unix_nano=round(record.at * 1000) * 1_000_000,
        observed_time_unix_nano=time.time_ns(),
        severity_number=logs_pb2.SEVERITY_NUMBER_WARN if is_loud else logs_pb2.SEVERITY_NUMBER_INFO,
        severity_text="WARN" if is_loud else "INFO",
        body=AnyValue(string_value=json.dumps(record.data, separators=(",", ":"))),
        attributes=_attributes(named),
    )


def _attributes(fields: Mapping[str, Any]) -> list[KeyValue]:
    values = ((key, _value(each)) for key, each in fields.items())
    return [KeyValue(key=_text(key), value=value) for key, value in values if value is not None]


def _value(value: object) -> AnyValue | None:
    if isinstance(value, bool):
        return AnyValue(bool_value=value)
    if isinstance(value, int) and abs(value) < 2**63:
        return AnyValue(int_value=value)
    return AnyValue(string_value=_text(value)) if isinstance(value, str) else None


def _text(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
