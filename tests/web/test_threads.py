"""Replies on questions, issues and forums; and readers' comments, which stay out."""

import pytest
from web.pages import CODE, TITLE, assert_sorted_out, data, declared, document, links, text

MENU = f"<header><nav>{links('gone')}</nav></header>"
FOOT = f"<footer>{links('gone')}</footer>"
COMMENTS_OUT = ("Readers' comments were left out.",)


def remarks(count):
    remark = (
        "<li class='comment js-comment'><div class=comment-text><div class=comment-body>"
        "<span class=comment-copy>No longer true, kept.</span> – "
        "<a href=/users/9/x class=comment-user>cy kept</a></div></div></li>"
    )
    return (
        "<div class='comments js-comments-container'>"
        f"<ul class=comments-list>{remark * count}</ul></div>"
    )


def stack_post(kind, body, mark="d-none"):
    return (
        f"<div class='{kind}'><div class=post-layout>"
        "<div class=votecell><button>Up vote gone</button>"
        f"<div class='js-accepted-answer-indicator {mark}' aria-label=Accepted>"
        "<svg></svg></div></div>"
        f"<div class='s-prose js-post-body'>{body}</div>"
        "<div class=js-post-menu><a href=/a/1>Share gone</a></div>"
        "<div class=post-signature><div class=user-details itemprop=author>"
        "<a href=/users/1/a>ann kept</a>"
        f"<span class=d-none itemprop=name>gone</span></div></div>{remarks(2)}</div></div>"
    )


def board_post(body, name):
    return (
        "<div id=p1 class='post has-profile bg2'><div class=inner><dl class=postprofile>"
        f"<dt><a href='./memberlist.php?u=2' class=username>{name}</a><dd>Posts: 12 gone</dl>"
        "<div class=postbody><h3><a href=#p1>Re: Harbour</a>"
        "</h3><ul class=post-buttons><li>Quote gone</ul>"
        f"<div class=content>{body}</div><div class=signature>My motto gone</div></div></div></div>"
    )


def crawler_post(body):
    return (
        "<div class='topic-body crawler-post' itemprop=comment><div class=crawler-post-meta>"
        "<span class=creator itemprop=author><a href=/u/ann>"
        "<span itemprop=name>ann kept</span></a></span>"
        f"</div><div class=post itemprop=text>{body}</div></div>"
    )


def member_post(body):
    return (
        (
            "<article class='message message--post js-post' data-author='ann kept'>"
            "<div class=message-inner>"
            "<section class=message-user><h4>"
            "<a href=/members/ann.1/ class=username>ann</a></h4><h5>Veteran gone</h5>"
            f"</section><article class=message-body><div class=bbWrapper>{body}</div></article>"
            "<aside class=message-signature>Motto gone</aside></div></article>"
        )
        .replace("data-author='ann kept'", "")
        .replace(">ann<", ">ann kept<")
    )


def timeline_post(body):
    return (
        "<div class=TimelineItem><div class='timeline-comment comment'>"
        "<div class=timeline-comment-header>"
        "<h3><a class='author Link--primary' href=/ann>ann kept</a> commented</h3>"
        "</div><table role=presentation>"
        f"<tr><td class='comment-body markdown-body'>{body}</table>"
        "<form><textarea hidden></textarea></form></div></div>"
    )


def nested(body, inner=""):
    return (
        "<div class='thing comment'><p class=tagline><a class=author href=/user/a>ann kept</a></p>"
        f"<form class=usertext><input type=hidden><div class=md>{body}</div></form>{inner}</div>"
    )


def hashed(body):
    return (
        "<div class=css-1x9><div><a href=/u/ann>ann kept</a>"
        f"</div><div class=css-77>{body}</div></div>"
    )


SHORT = "<p>Same here, kept.</p>"
THREADS = {
    "question": f"{MENU}<div id=content>{TITLE}<div id=mainbar>"
    f"{stack_post('question', text(8) + CODE)}"
    f"<div id=answers>{stack_post('answer', SHORT, '')}{stack_post('answer', text(1))}</div></div>"
    f"<div id=sidebar>{links('gone')}</div></div>{FOOT}",
    "board": f"{MENU}<div id=page-body><h2 class=topic-title>Harbour kept</h2>"
    f"{board_post(text(9), 'ann kept')}{board_post('Yes kept', 'bob kept')}</div>{FOOT}",
    "for crawlers": f"<noscript>{MENU}<div id=main-outlet>{TITLE}{crawler_post(text(1))}"
    f"{crawler_post(SHORT)}</div></noscript>",
    "members": f"{MENU}<div>{TITLE}</div><div class=block>{member_post(text(12))}</div>"
    f"<div class=block>{member_post('Yes kept')}{member_post('No kept')}</div>{FOOT}",
    "timeline": f"{MENU}<main>{TITLE}<div>{timeline_post(text(9) + CODE)}"
    f"<div>{timeline_post(SHORT)}</div></div></main>",
    "nested": f"<div role=main>{TITLE}<div class=md>{text(9)}</div><div class=commentarea>"
    f"{nested(SHORT, nested(SHORT))}</div></div>",
    "unnamed": f"{MENU}<main>{TITLE}<div>"
    f"{hashed(text(9))}{hashed(SHORT)}{hashed(SHORT)}</div></main>",
    "ticket": f"<main>{TITLE}<div class=issue-description>{text(9)}"
    f"</div><div id=comments>{nested(SHORT)}</div></main>",
    "declared": f"{declared('DiscussionForumPosting')}<article>{TITLE}{text(9)}</article>"
    f"<section id=comments><div><b>ann kept</b>{SHORT}</div></section>",
    "table": f"<table><tr><td>{TITLE}<tr><td><table class=comment-tree>"
    + "<tr class='athing comtr'><td><span class=comhead>"
    "<a href='user?id=a' class=hnuser>ann kept</a></span>"
    "<div class=comment><div class=commtext>I agree, kept.</div></div>" * 2 + "</table></table>",
}


@pytest.mark.parametrize("name", THREADS)
def test_every_reply_stays_with_its_author(name):
    assert assert_sorted_out(THREADS[name]).notes == ()


def test_only_the_accepted_answer_is_marked():
    markdown = document(THREADS["question"]).markdown
    assert markdown.count("Accepted") == 1 and "**Accepted answer**\n\nSame here" in markdown


def test_the_address_tells_an_issue_from_an_article():
    body = (
        f"<main><article>{TITLE}{text(9)}</article><div class=comments>{nested(SHORT)}</div></main>"
    )
    assert_sorted_out(body, "https://a.example/o/r/issues/12")
    assert document(body, "https://a.example/2026/harbour").notes == COMMENTS_OUT


@pytest.mark.parametrize(
    ("opening", "box"),
    [
        (text(3), "id=comments"),
        (text(9), "id=comments"),
        (text(9), "class=x1"),
        (declared("BlogPosting") + text(2), "id=comments"),
        (declared("BlogPosting") + text(2), "class=x1"),
    ],
)
def test_comments_under_an_article_stay_out(opening, box):
    comment = (
        "<li class='comment depth-1'><article class=comment-body><footer><div class=comment-author>"
        "<b>ann gone</b></div></footer><div class=comment-content>"
        f"{text(2, 'gone')}<pre>gone()</pre></div>"
        "<div class=reply><a href=#respond>Reply gone</a></div></article></li>"
    )
    body = (
        f"<main><article class=post>{TITLE}{opening}</article>"
        f"<div {box}><ol>{comment * 9}</ol></div></main>"
    )
    assert assert_sorted_out(body).notes == COMMENTS_OUT


def test_replies_that_are_not_shown_are_mentioned():
    page = document(
        THREADS["question"].replace("</ul></div>", "</ul><a href=#>Show 5 more comments</a></div>")
    )
    assert page.notes == ("The thread has more replies than this page shows.",)


ISSUE = (
    f"<main>{TITLE}{text(2)}<div data-testid=issue-timeline-loading>"
    "<div class=skeleton></div></div></main>"
)


def test_replies_are_recovered_from_the_pages_data():
    replies = [
        {
            "author": {"login": "ann"},
            "body": "Set this:\r\n```sh\r\nif a:\r\n  b\r\n```\r\n<!-- gone -->\0",
        },
        {"user": "bob", "body_html": "<p>Fixed.<i hidden>gone</i></p>", "isAnswer": True},
        {"user": "cy", "body": "Spam gone", "isMinimized": True},
        {"user": "di", "body": "Harbour kept"},
    ]
    page = document(ISSUE + data({"issue": {"comments": {"nodes": replies}}}))
    assert page.markdown.endswith(
        "## Replies\n\n**ann**\n\nSet this:\n\n```sh\nif a:\n  b\n```\n\n"
        "**Accepted answer: bob**\n\nFixed.\n"
    )


def test_replies_that_cannot_be_recovered_are_said_to_be_missing():
    assert document(ISSUE).notes == ("Replies that a script loads are missing.",)


@pytest.mark.parametrize(
    ("frame", "expected", "is_missing"),
    [
        (
            "<iframe src=/m data-content='graph%20TD%0A%20%20A--%3EB'>",
            "```\ngraph TD\n  A-->B\n```",
            False,
        ),
        ("<iframe srcdoc='<p>Inside<script>gone()</script>'>", "Inside", False),
        ("<iframe src=/chart>", "[Embedded: a frame](https://a.example/chart)", True),
        (
            "<iframe src=/v title=Tour allow=autoplay>",
            "[Embedded: Tour](https://a.example/v)",
            False,
        ),
        ("<iframe src=/t width=1 height=1>", "kept.", False),
        ("<svg><text>A</text><text>B</text><text>C</text></svg>", "labels: A; B; C)", False),
    ],
)
def test_a_frame_is_recovered_or_said_to_be_missing(frame, expected, is_missing):
    page = document(f"<main>{TITLE}{text(2)}{frame}</iframe></main>")
    assert page.markdown.endswith(f"{expected}\n") and bool(page.notes) == is_missing
