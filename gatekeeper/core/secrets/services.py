"""Which hosts a secret belongs to, going by its format's or its variable's name."""

from __future__ import annotations

from gatekeeper.core.secrets import formats, looks

# A service that is not listed is taken to be at its own name, under one of the usual endings.
_DOMAINS = {
    "github": "github.com ghcr.io githubusercontent.com",
    "gh": "github.com ghcr.io githubusercontent.com",
    "gcp": "googleapis.com",
    "google": "googleapis.com",
    "gemini": "googleapis.com",
    "aws": "amazonaws.com",
    "azure": "azure.com windows.net microsoftonline.com",
    "huggingface": "huggingface.co hf.co",
    "hf": "huggingface.co hf.co",
    "dockerhub": "docker.io docker.com",
    "digitaloceanapikey": "digitalocean.com",
    "hashicorp": "terraform.io",
    "linear": "linear.app",
    "xai": "x.ai",
    "flyio": "fly.io machines.dev",
    "postman": "getpostman.com",
    "datadog": "datadoghq.com datadoghq.eu",
    "atlassian": "atlassian.com atlassian.net",
    "shopify": "myshopify.com",
    "supabase": "supabase.com supabase.co",
}
_OTHER_NAMES = {"npm": "npmjs", "npmjsaccesstoken": "npmjs"}
_ENDINGS = ("com", "io", "ai", "org")
_OF_ANY_SERVICE = frozenset([formats.CREDENTIAL, formats.URL_PASSWORD, "jwt", "api-key"])


def is_own_host(name: str, host: str) -> bool:
    if name in _OF_ANY_SERVICE:
        return True
    service = next(iter(looks.words(name)), "")
    service = _OTHER_NAMES.get(service, service)
    domains = _DOMAINS.get(service, "").split() or [f"{service}.{end}" for end in _ENDINGS]
    return any(f".{host}".endswith(f".{domain}") for domain in domains)
