"""Inline code, such as `python -c`. It is always `execute`; only what it plainly says is added.

String literals are lifted out first, so that code which merely holds such text as data is spared.
"""

from __future__ import annotations

import os
import re

from gatekeeper.shell.call import Call
from gatekeeper.shell.roles import network
from gatekeeper.shell.values import DOWNLOAD, HOLE, Value

_IN_CODE = frozenset({"in-code"})
_MAX_PATHS = 200
_LITERAL = re.compile(
    r"(?<![\w$])\#\s[^\n]*+|(?<![:\\])//\s[^\n]*+"
    r"|(?:\b[rbfRBF]{1,2})?(?P<quote>'''|\"\"\"|['\"`])(?P<text>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)?",
    re.DOTALL,
)
_HOME = re.compile(
    r"(?:[\w.]{0,20}Path\.home|(?:require\(.os.\)|os)\.homedir)\(\)|process\.env\.HOME|Dir\.home"
    r"|(?:os\.environ|ENV)\[.HOME.\]|(?:os\.)?(?:getenv|environ\.get)\(.HOME.\)|\$ENV\{HOME\}"
    r"|os\.path\.expanduser\(.~.\)"
)
_HOME_INSIDE = re.compile(r"^[$#]?\{?'~'\}?")
_JOINED = re.compile(r"<(\d+)>(?:\)?\s*+[/+.,]\s*+<\d+>)+")
_ARGUMENT = r"\s*+\(?\s*+(?:glob\s++)?(?:[\w.]{1,40}\(\s*+){0,3}(<\d+>|\$?\w+)"
_DELETES = re.compile(
    r"(?:\b(?:rmtree|os\.remove|removedirs|(?:unlink|rmdir|rm|remove)Sync|unlink|rm_rf|rm_r|rimraf"
    rf"|remove_tree|remove_dir|File\.delete|Deno\.remove)|\.rm(?:dir)?)\b{_ARGUMENT}"
    r"|(<\d+>)[)\s]{1,5}(?:\.expanduser\(\))?\.(?:unlink|rmdir)\("
)
_WRITES = re.compile(
    rf"\b(?:(?:write|append)File(?:Sync)?|file_put_contents|File\.write)\b{_ARGUMENT}"
    r"|(<\d+>)[)\s]{1,5}(?:\.expanduser\(\))?\.write_(?:text|bytes)\("
)
_READS = re.compile(
    rf"\b(?:open|Path|read(?:File(?:Sync)?)?|file_get_contents|require)\b{_ARGUMENT}"
    r"|(<\d+>)[)\s]{1,5}\.read_"
)
_OPENS = re.compile(rf"\bopen{_ARGUMENT}\)*+\s*+,\s*+(?:mode=)?<(\d+)>")
_BINDS = re.compile(r"(?<![\w$])(\$?\w++)\s*+=\s*+(?:[\w.]{1,40}\(\s*+){0,3}(<\d+>)")
_SHELLS = re.compile(
    r"(?:\b(?:system|popen|exec|execSync|shell_exec|passthru|getoutput)|subprocess\.\w+)"
    r"\s*+\(?\s*+(<\d+>|\[[<>\d,\s]++\])"
)
_EVALUATES = re.compile(r"(?<![.\w])(?:exec|eval)\b")
_DOWNLOADS = re.compile(r"\b(?:urlopen|requests\.get|httpx\.get|fetch|https?\.get|URI\.open)\b")
_UPLOADS = re.compile(r"\b(?:requests|httpx|axios)\.(?:post|put)\b")
_LOCAL_DATA = re.compile(r"\b(?:open\(|readFile|read_text|read_bytes|os\.environ\b(?![.\[]))")
_PATH = re.compile(r"[~./][^\s]{1,300}|[\w.-]{1,99}[./][\w./-]{1,200}")


class _Code:
    """Code with each string literal replaced by `<number>`."""

    def __init__(self, text: str) -> None:
        self.literals: list[str] = []
        masked = _LITERAL.sub(self._lift, _HOME.sub("'~'", text.replace("<", " ")))
        self.text = _JOINED.sub(self._join, masked)
        self.names = dict(_BINDS.findall(self.text))

    def _lift(self, match: re.Match[str]) -> str:
        if match["quote"] is None:
            return ""
        self.literals.append(_HOME_INSIDE.sub("~", match["text"]))
        return f"<{len(self.literals) - 1}>"

    def _join(self, match: re.Match[str]) -> str:
        """`home / ".ssh" / "id_rsa"` is one path."""
        if self.literals[int(match[1])] != "~":
            return match[0]
        parts = [self.literals[int(number)].strip("/") for number in re.findall(r"\d+", match[0])]
        self.literals.append("/".join(part for part in parts if not _is_mode(part)))
        return f"<{len(self.literals) - 1}>"

    def value(self, token: str) -> Value | None:
        """The literal that a token is, or that a variable was given."""
        token = self.names.get(token, token)
        return Value(self.literals[int(token[1:-1])]) if token.startswith("<") else None

    def arguments(self, call: re.Pattern[str]) -> list[Value]:
        values = (self.value(first or second) for first, second in call.findall(self.text))
        return [value for value in values if value][:_MAX_PATHS]


def judge(call: Call, values: list[Value]) -> None:
    for value in values:
        code = _Code(value.text)
        arrives = DOWNLOAD in call.origins or _DOWNLOADS.search(code.text)
        downloaded = (DOWNLOAD in value.origins and not value.text.strip(HOLE + "\n ")) or (
            arrives and _EVALUATES.search(code.text)
        )
        call.add("execute", {"downloaded"} if downloaded else ())
        _files(call, code)
        _commands(call, code)
        _network(call, code)


def _is_mode(text: str) -> bool:
    return re.fullmatch(r"[rwax][bt+]{0,2}|utf-?8", text) is not None


def _files(call: Call, code: _Code) -> None:
    for path in code.arguments(_DELETES):
        call.touch("delete", path, tree=True, tags=_IN_CODE)
    for path in code.arguments(_WRITES):
        call.touch("write", path, tags=_IN_CODE)
    for token, mode in _OPENS.findall(code.text)[:_MAX_PATHS]:
        if code.literals[int(mode)][:1] in ("w", "a") and (target := code.value(token)):
            call.touch("write", target, tags=_IN_CODE)
    opened = {path.text for path in code.arguments(_READS)}
    for text in list(filter(_PATH.fullmatch, dict.fromkeys(code.literals)))[:_MAX_PATHS]:
        if text in opened or _is_path(call, text):
            call.touch("execute", Value(text), tags=_IN_CODE)


def _is_path(call: Call, text: str) -> bool:
    """`cache.key` and `process.env` are only names, unless there is such a file."""
    if "/" in text or text.startswith("."):
        return True
    return any(map(os.path.lexists, call.findings.absolute(Value(text), call.scope)))


def _commands(call: Call, code: _Code) -> None:
    for argument in _SHELLS.findall(code.text):
        words = [code.literals[int(number)] for number in re.findall(r"\d+", argument)]
        if words and argument.startswith("["):
            call.shell.command([Value(word) for word in words], call.scope.copy(), ())
        elif words:
            call.shell.script(words[0], call.scope.copy(), ())


def _network(call: Call, code: _Code) -> None:
    if _DOWNLOADS.search(code.text) or _UPLOADS.search(code.text):
        network.mentioned(call, map(Value, code.literals[:_MAX_PATHS]))
    if _UPLOADS.search(code.text) and _LOCAL_DATA.search(code.text):
        urls = [text for text in code.literals if text.startswith(("http://", "https://"))]
        call.hosts += map(network.host_of, urls[:_MAX_PATHS])
        if urls:
            call.add("send", {"local-data", "in-code"})
