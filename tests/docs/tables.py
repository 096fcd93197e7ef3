"""The manual's tables of keys, made from the grammar that the loader and `schema` use.

A table follows a comment that names its source, such as `<!--keys:CONTRACT-->`.
"""

import re
from pathlib import Path

from gatekeeper.authoring import suites
from gatekeeper.policy import destination_grammar, grammar
from gatekeeper.policy.shapes import Boolean, Choice, Either, ListOf, MapOf, Object

DOCS = Path(__file__).parents[2] / "docs"
SOURCES = vars(suites) | vars(destination_grammar) | vars(grammar)
GENERATED = re.compile(r"^(<!--keys:(\w+)-->\n)(?:\|.*\n)*", re.M)


def record_in(shape):
    match shape:
        case ListOf():
            return record_in(shape.item)
        case MapOf():
            return record_in(shape.value)
        case Either():
            return next(each for each in shape.shapes if isinstance(each, Object))
    return shape


def row(name, key):
    text = key.description
    if isinstance(key.shape, Choice) and len(key.shape.values) < 6:
        *others, last = (f"`{each}`" for each in key.shape.values)
        text = f"{', '.join(others)} or {last}. {text}"
    elif isinstance(key.shape, Boolean) and not text.startswith(("Whether", "`")):
        text = f"`true`: {text[0].lower()}{text[1:]}"
    return f"| `{name}` | {text}{' Required.' * key.required} |\n"


def table(source):
    rows = (row(*each) for each in record_in(SOURCES[source]).keys.items())
    return "| Key | Meaning |\n|---|---|\n" + "".join(rows)


def updated(text):
    return GENERATED.sub(lambda found: found[1] + table(found[2]), text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(updated(page.read_text(encoding="utf-8")), encoding="utf-8")
