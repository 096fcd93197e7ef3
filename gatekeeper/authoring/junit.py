"""The outcomes of policy tests as JUnit XML."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from gatekeeper.authoring.testing import TestOutcome
from gatekeeper.core.verdicts import printable


def junit(suites: Mapping[str, Sequence[TestOutcome]]) -> bytes:
    """One `testsuite` for each file. A crash is an `error`, and a wrong answer a `failure`."""
    every = [outcome for outcomes in suites.values() for outcome in outcomes]
    root = Element("testsuites", _counts(every), name="gatekeeper")
    for name, outcomes in suites.items():
        suite = SubElement(root, "testsuite", _counts(outcomes), name=_text(name))
        for outcome in outcomes:
            case = SubElement(suite, "testcase", name=_text(outcome.name), classname=_text(name))
            case.attrib |= {"file": _text(os.path.relpath(outcome.at.file))}
            case.attrib |= {"line": str(outcome.at.line)}
            if outcome.failure:
                kind = "error" if outcome.crashed else "failure"
                fault = SubElement(case, kind, message=_text(outcome.failure))
                fault.text = _text(f"{outcome.at}: {outcome.failure}")
    ElementTree.indent(root)
    data: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return data + b"\n"


def _counts(outcomes: Sequence[TestOutcome]) -> dict[str, str]:
    errors = sum(outcome.crashed for outcome in outcomes)
    failures = sum(bool(outcome.failure) for outcome in outcomes) - errors
    return {"tests": str(len(outcomes)), "failures": str(failures), "errors": str(errors)}


def _text(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return printable(text, 4000)
