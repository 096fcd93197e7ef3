"""What the operating system says of users and processes."""

from __future__ import annotations

import grp
import os
import pwd
from contextlib import suppress
from functools import cache, lru_cache


@cache
def user_name() -> str:
    with suppress(KeyError):
        return pwd.getpwuid(os.geteuid()).pw_name
    return str(os.geteuid())


def machine_name() -> str:
    return os.uname().nodename


def own_groups() -> frozenset[int]:
    return frozenset({os.getegid(), *os.getgroups()})


@lru_cache(maxsize=64)
def group_names(numbers: frozenset[int]) -> frozenset[str]:
    def name(number: int) -> str:
        with suppress(KeyError, OverflowError):
            return grp.getgrgid(number).gr_name
        return str(number)

    return frozenset(map(name, numbers))


def is_running(process: int) -> bool:
    try:
        os.kill(process, 0)  # signal 0 only asks whether it exists
    except OSError:
        return False
    return True
