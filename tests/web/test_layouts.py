"""Where the content starts and ends, in the layouts of blogs, news sites, forums and manuals.

All that says "kept" must survive, and nothing that says "gone".
"""

import re

import pytest

from gatekeeper.web.extract import extract

SENTENCE = "The harbour reopened on Monday after a winter of repairs to its old stone wall"
TITLE = "<h1>Harbour kept</h1>"
CODE = "<pre>kept()</pre>"


def text(count, word="kept"):
    return "".join(f"<p>{SENTENCE}, part {n} of the report says: {word}.</p>" for n in range(count))


def links(word):
    return "<ul>" + "".join(f"<li><a href=/{n}>Story {n} {word}</a>" for n in range(5)) + "</ul>"


def document(body):
    return extract(
        f"<title>Harbour kept - Notes</title><body>{body}", "https://a.example/"
    ).document


BODY = f"<div class=text>{text(12)}</div>"
POST = f"<article>{TITLE}{text(9)}{CODE}</article>"
TEASERS = f"<div><h3><a href=/other>Other gone</a></h3>{text(1, 'gone')}</div>" * 3
COMMENTS = f"<div class=comment>{text(2, 'gone')}<pre>gone()</pre></div>" * 12

LAYOUTS = {
    "standfirst": f"<main><div>{TITLE}</div><div>{SENTENCE} kept</div><article>{text(12)}",
    "key points": f"<article>{TITLE}<div><ul><li>One kept<li>Two kept</ul></div>{BODY}",
    "recipe": f"<article>{TITLE}{BODY}<div><h2>You need kept</h2><ul><li>2 eggs kept</ul></div>",
    "sources": f"<article>{TITLE}{BODY}<div><h2>Sources kept</h2>{links('kept')}</div>",
    "boxed heading": f"<main>{TITLE}{text(12)}<div><h2>See kept</h2></div><div>{links('kept')}",
    "plain table": f"<div>{TITLE}{BODY}<div><table><tr><td>a kept<td>1<tr><td>b kept<td>2</table>",
    "short replies": f"{TITLE}<div class='post odd'>{text(12)}</div><div class='post even'>No kept",
    "short answer": f"<main>{TITLE}{BODY}<div id=answers><div><p>Yes, kept.</div></div>",
    "changelog": f"<main>{TITLE}<article>{text(12)}</article><article><h2>1.0 kept</h2></article>",
    "second rank title": "<h1><a href=/>Notes</a></h1><div><h2>Harbour kept</h2>"
    f"<div class=entry-content>{text(12)}</div></div>",
    "site name as h1": f"<header><h1>Notes gone</h1></header><div><header>{TITLE}<p>Lead kept"
    f"</header><div class=entry-content>{text(12)}</div></div>",
    "title and h1 sections": f"{TITLE}<div id=content><h1>Use kept</h1>{text(9)}{CODE}</div>",
    "many boxes called content": f"{TITLE}<div><div class=content>{text(9)}{CODE}</div></div>"
    "<div><div class=content>End kept</div></div>",
    "aside in the text": f"<div>{TITLE}{text(9)}{CODE}<aside>Take care kept.</aside></div>",
    "streamed": f"<main>{TITLE}</main><div hidden>{text(2)}</div>",
    "japanese": f"<main>{TITLE}{text(1)}</main>"
    + f"<div>{'<p>港は冬の間に古い石垣を修理し、月曜日に船も戻りました。kept' * 6}</div>",
    "teasers": f"<main>{POST}<section><h2>More gone</h2>{TEASERS}</section></main>",
    "long comments": f"<main>{POST}<div id=comments><h2>12 comments gone</h2>{COMMENTS}</div>",
    "biography": f"<main>{TITLE}{text(9)}{CODE}<div class=author-info>{text(4, 'gone')}</div>",
    "invitation": f"<main>{POST}<div>{text(2, 'gone')}<form><input type=email></form></div></main>",
    "long sidebar": f"<div>{TITLE}{text(9)}{CODE}</div><div id=sidebar>{text(12, 'gone')}</div>",
    "long footer": f"<div>{TITLE}{text(1)}{CODE}</div><footer>{text(6, 'gone')}</footer>",
    "consent": f"<main>{TITLE}{text(2)}{CODE}</main><div role=dialog>{text(20, 'gone')}</div>",
    "unnamed menus": f"<div>{TITLE}{text(4)}{CODE}</div><div>{links('gone')}</div>"
    "<div><p>© 2024 Notes gone</div>",
    "page controls": f"<main>{TITLE}{text(4)}{CODE}<div>Helpful, gone?<button>Yes</button></div>"
    "<div><a rel=next href=/b>Next gone</a></div><div><a href=/edit/a>Edit gone</a></div>",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_content_is_kept_and_the_rest_goes(name):
    words = re.compile("kept|gone")
    expected = ["kept"] * LAYOUTS[name].count("kept")
    assert words.findall(document(LAYOUTS[name]).markdown) == expected


def test_the_model_is_told_of_comments_that_were_left_out():
    page = document(f"<main>{POST}<div class=comments>{text(2, 'gone')}</div></main>")
    assert page.notes == ("Readers' comments were left out.",)


def test_a_thread_that_is_the_pages_substance_stays():
    page = document(f"<main><article>{TITLE}{text(1)}</article><div id=comments>{COMMENTS}</div>")
    assert page.markdown.count("gone()") == 12
