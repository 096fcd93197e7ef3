"""Parts from which the extraction tests build pages.

All that says "kept" must survive, and nothing that says "gone".
"""

import json
import re
from itertools import count

from gatekeeper.web.extract import extract

SENTENCE = "The harbour reopened on Monday after a winter of repairs to its old stone wall"
TITLE = "<h1>Harbour kept</h1>"
CODE = "<pre>kept()</pre>"
_numbers = count()


def text(paragraphs, word="kept"):
    return "".join(
        f"<p>Part {next(_numbers)} of the report says so. {SENTENCE}: {word}.</p>"
        for _ in range(paragraphs)
    )


def links(word):
    return "<ul>" + "".join(f"<li><a href=/{n}>Story {n} {word}</a>" for n in range(5)) + "</ul>"


def data(value, kind="application/json"):
    return f'<script type="{kind}">{json.dumps(value)}</script>'


def declared(kind):
    return data({"@type": kind}, "application/ld+json")


def document(body, url="https://a.example/"):
    return extract(f"<title>Harbour kept - Notes</title><body>{body}", url).document


def assert_sorted_out(body, url="https://a.example/"):
    page = document(body, url)
    found = re.findall("kept|gone", re.sub(r"\]\(.*?\)", "", page.markdown))
    assert found == ["kept"] * body.count("kept"), page.markdown
    return page
