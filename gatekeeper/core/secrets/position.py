"""Where in a command line a secret stands: in which command, and whether as its credential."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gatekeeper.core.acts import Act
from gatekeeper.core.lazy import lazy_regex

_PIECE = lazy_regex(
    r"""(?P<document>(?<!<)<<-?\s*+["'\\]?(?P<end>\w++).*+"""
    r"""(?P<body>(?s:.*?))(?:\n\s*+(?P=end)$|\Z))"""
    r"""|(?P<quoted>'[^']*+'|"(?:[^"\\]|\\(?s:.))*+")"""
    r"""|\\(?s:.)|(?P<separator>&&|\|\||;|(?<!\|)\n)""",
    re.MULTILINE,
)
_AS_CREDENTIAL = lazy_regex(
    r"""(?:(?:\s-H|\s--header)[ =]?["']?|\s["']?)"""
    r"""[\w-]*(?:auth\w*|token|key|cookie): ?(?:\w+[ =])?\Z"""
    r"""|\s(?:-u|--user|-a|--auth)[ =]?["']?[^\s:]*:?\Z|\s-p ?["']?\Z"""
    r"""|\s--?[\w-]*(?:token|password|key|secret|bearer)[ =]["']?\Z"""
    r"""|["']?\b\w+://(?:[^\s/@]*:)?\Z|["']?\bhttps://\S*(?:[?&]key=|/bot)\Z""",
    re.IGNORECASE,
)
_AS_VARIABLE = lazy_regex(
    r"""(?:(?:^|[;&|(\n])\s*+(?:(?:export|env|sudo|\w+=\S*+)\s++)*|\s(?:-e|--env)[ =]["']?)"""
    r"""(\w+)=["']?(?:\w+://[^\s/@]*:)?\Z"""
)
_TAKES_A_PASSWORD = lazy_regex(r"\|[^|]*\s--(?:password-stdin|with-token)\b")
_REACH, _MOST_USES = 300, 20


class SecretPosition(NamedTuple):
    command: str  # the pipeline that holds it
    is_credential: bool = False  # a header, a password or a login's input

    def concerns(self, act: Act, line: str) -> bool:
        """False only for an act that plainly comes from another part of the line."""
        word = (act.path or "").rpartition("/")[2] or act.host or "".join(act.command[:1])
        return word in self.command or word not in line


def positions(line: str, start: int, *, follow: bool = True) -> Iterator[SecretPosition]:
    """Where the value at `start` is used. For one put in a variable, that is where it is read."""
    first, last, text = 0, len(line), []
    for piece in _PIECE.finditer(line):
        if piece["separator"] and piece.start() >= start:
            last = piece.start()
            break
        if piece["separator"]:
            first = piece.end()
        elif piece.lastgroup:
            text.append((piece.start("body") - 1, piece.end()) if piece["end"] else piece.span())

    def before(pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.search(line, max(start - _REACH, 0), start)
        return None if match and any(a < match.start() < b for a, b in text) else match

    command = line[first:last]
    if follow and (variable := before(_AS_VARIABLE)):
        uses = list(re.finditer(rf"\$\{{?{variable[1]}\b", line))
        for use in uses[:_MOST_USES]:
            yield from positions(line, use.start(), follow=False)
        yield from [SecretPosition(line)] * (len(uses) > _MOST_USES)
    else:
        is_printed = re.match(r"\s*(?:echo|printf)\b", command)
        is_login = _TAKES_A_PASSWORD.search(command)
        yield SecretPosition(command, bool(is_login or (before(_AS_CREDENTIAL) and not is_printed)))
