"""Sending the audit log to an OpenTelemetry collector."""
