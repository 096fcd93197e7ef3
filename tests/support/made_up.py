"""Secrets for tests, made up at run time so that no scanner finds one in this repository."""

import random
import string

_draw = random.Random(14)


def start_over(seed):
    _draw.seed(seed)


def noise(length, letters=string.ascii_letters + string.digits):
    return "".join(_draw.choices(letters, k=length))


def digest(length=40):
    return noise(length, "0123456789abcdef")


def private_key(lines, kind="RSA", end="\n"):
    return end.join(
        [f"-----BEGIN {kind} PRIVATE KEY-----", *lines, f"-----END {kind} PRIVATE KEY-----", ""]
    )


TOKEN = "ghp_" + noise(36)
PASSWORD = noise(20)
KEY_LINES = [noise(64), noise(64), noise(22) + "=="]
