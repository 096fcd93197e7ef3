"""Links that are the content, an article's clutter, and the warning about what was left out."""

import pytest
from web.pages import CODE, SENTENCE, TITLE, assert_sorted_out, declared, document, links, text

MENU = f"<header><nav>{links('gone')}</nav></header>"


def cards(word, count=3, extra=""):
    card = (
        f"<div class=card><h3><a href=/a>Another page, {word}"
        f"</a></h3>{extra}<p>What it says, {word}.</p></div>"
    )
    return f"<div>{card * count}</div>"


def entries(count):
    return "".join(
        f"<li><a href=/{n}.html>{n}. Sizing a pool of workers, kept</a>" for n in range(count)
    )


LINKS = {
    "cards in the text": f"<main><article>{TITLE}<div>"
    f"{text(8)}{cards('kept')}</div></article></main>",
    "cards after the text": f"<main>{TITLE}<div class=content>{text(8)}"
    f"</div><section>{cards('kept')}</section></main>",
    "whole cards": f"<main>{TITLE}{text(8)}<div>"
    + "<a href=/a><div>A kept</div><div>Use it, kept.</div></a>" * 3,
    "chapter": f"{MENU}<div>{TITLE}<div class=toc><ul>{entries(4)}</ul></div>{text(9)}</div>",
    "contents after a lead": f"<main>{TITLE}{text(3)}<nav class=toc>"
    f"<ul>{entries(4)}</ul></nav></main>",
    "index as a menu": f"{MENU}<main>{TITLE}<nav><ul>{entries(9)}</ul></nav></main>",
    "own contents": f"<main>{TITLE}<div class=toc><a href=#a>A gone</a>"
    "<a href=x.html#b>B gone</a></div>"
    f"<h2 id=a>A</h2>{text(9)}<h2 id=b>B</h2></main>",
    "posts by date": f"{MENU}<main><div>{TITLE}{text(5)}</div>"
    f"{cards('kept', 20, '<time>May 1</time>')}</main>",
    "listing beside its title": f"{MENU}<div>{TITLE}{text(2)}</div>"
    f"<div><ul>{entries(20)}</ul></div>",
    "recent posts alone": f"{MENU}<main>{TITLE}<div class=recent-posts>"
    f"{cards('kept', 12)}</div></main>",
    "sections with no title": f"<div><article>{text(14)}</article><div><h2>Prices kept</h2>"
    + "<div><b>Plan kept</b><div>Ten seats and support on working days, kept</div></div>" * 14
    + "</div></div>",
}


@pytest.mark.parametrize("name", LINKS)
def test_links_and_sections_that_are_the_content_stay(name):
    assert assert_sorted_out(LINKS[name]).notes == ()


CLUTTER = [
    "<div class=x1><h3>Stay informed, gone</h3><p>Sign up for our newsletter, gone.</p></div>",
    f"<div class=inline-newsletter>{text(2, 'gone')}</div>",
    "<p><em>Like this story? <a href=/n>Subscribe</a> for more, gone.</em></p>",
    "<div><span>Advertisement</span><div>Buy a boat, gone</div></div>",
    "<div data-ad-unit=mid>Boats gone</div>",
    "<p><strong>Read more:</strong> <a href=/b>Another harbour, gone</a></p>",
    "<p>RELATED: <a href=/b>Another harbour, gone</a></p>",
    f"<h3>You might also like</h3>{links('gone')}",
    f"<div><h2>Mehr zum Thema</h2>{links('gone')}</div>",
    cards("gone"),
    "<h3>Press contact</h3><p>Ann Gone, gone<br>Phone: +44 20 7946 0000</p>",
    "<div><p>Ann, gone</p><p><a href=mailto:a@a.example>a@a.example</a></p></div>",
    "<div><a href=/b><img src=b.jpg></a><a href=/b>Another harbour, gone</a></div>",
    "<div><span>Related</span><a href=/b>Another harbour, gone</a></div>",
    "<p>Sign up for our weekly newsletter, gone.</p>",
    "<p>Copyright 2026 The Daily. All rights reserved, gone.</p>",
    "<figure><img alt='The old stone wall, gone'><figcaption>The wall, kept</figcaption></figure>",
    f"<div><h4>About the author</h4>{text(2, 'gone')}</div>",
    "<p>Tags: <a rel=tag href=/t>gone</a>, <a rel=tag href=/u>gone</a></p>",
]
PROSE = [
    "<div>"
    + f"<div><h2><a href=//shop.example/a>A boat kept</a></h2>{text(3)}</div>" * 5
    + "</div>",
    "<p>Subscribe buttons, she says in her newsletter, are kept.</p>",
    f"<div><p>The newsletter was closed. {SENTENCE}, kept.</p></div>",
    "<p>Related work by <a href=/b>others</a> shows that the wall is kept.</p>",
    f"<h2>Contact</h2>{text(2)}",
    f"<h2>More on the wall kept</h2>{text(2)}",
    "<div class=box><h3>Facts kept</h3><ul><li>Built in 1820, kept</ul></div>",
    f"<h2>Sources kept</h2>{links('kept')}",
    "<blockquote><p>Follow us to the harbour, <a href=/t>kept</a></p></blockquote>",
]


@pytest.mark.parametrize("inset", CLUTTER + PROSE)
@pytest.mark.parametrize("after", [0, 6])
def test_an_article_loses_its_clutter_and_none_of_its_prose(inset, after):
    body = f"<article>{TITLE}<div class=body>{text(9)}{inset}{text(after)}</div></article>"
    assert assert_sorted_out(declared("NewsArticle") + MENU + body).notes == ()


def test_side_matter_draws_no_warning():
    sides = f"<aside>{text(9, 'gone')}</aside><footer>{text(9, 'gone')}</footer>"
    more = f"<section><h2>Related stories</h2>{cards('gone', 30, text(1, 'gone'))}</section>"
    assert (
        assert_sorted_out(f"<main><article>{TITLE}{text(9)}</article>{more}</main>{sides}").notes
        == ()
    )


def test_text_that_may_be_content_draws_the_warning():
    offer = "We also mend nets, sails and hulls for all who moor here, whatever the season may be"
    boxes = "".join(
        f"<div class=promo><p>Offer {n}. {offer}, and at a fair price.</div>" for n in range(6)
    )
    (note,) = document(f"<main>{TITLE}{text(5)}{CODE}{boxes}</main>").notes
    assert "may be content" in note and '"verbatim:"' in note


def test_a_manuals_sections_are_no_clutter():
    related = f"<h2 id=related>Related articles</h2>{links('kept')}"
    contact = "<section id=contact><h2>Contact</h2><p>Write to a@a.example, kept.</p></section>"
    assert_sorted_out(f"<main><article>{TITLE}{text(9)}{related}{contact}</article></main>")


def test_a_byline_is_enough_to_tell_a_story():
    body = f"<article>{TITLE}<time>1 May</time>{text(9)}{cards('gone')}{text(3)}</article>"
    assert_sorted_out(body)
