"""The steps that cut a page down to its content, in order."""

from __future__ import annotations

from gatekeeper.web.extract import article, content, kinds, replies, tree
from gatekeeper.web.extract.boilerplate import drop_boilerplate
from gatekeeper.web.extract.clutter import drop_clutter
from gatekeeper.web.extract.genre import Genre
from gatekeeper.web.extract.losses import Cuts
from gatekeeper.web.extract.tree import Element

COMMENTS_OUT = "Readers' comments were left out."


def keep_content(body: Element, page_title: str, genre: Genre) -> tuple[str, tuple[str, ...]]:
    """Gives the method used, and notes for the model."""
    kinds.promote_title(body, page_title)
    landmark = content.find_landmark(body)
    title = kinds.find_title(body, landmark, page_title)
    thread = replies.find_thread(body, title, genre)
    if thread.authors:
        genre = genre._replace(is_thread=True)
    elif not genre.is_thread and title is not None and kinds.has_byline(title):
        genre = genre._replace(is_story=True)
    cuts = Cuts(body, title, genre)
    had_comments = drop_boilerplate(body, landmark, title, cuts, genre)
    for comment in thread.comments:
        tree.remove(comment)
    if title is not None and not tree.is_within(title, body):
        title = None
    if not (genre.is_story or genre.is_thread):
        kinds.mark_cards(body, title)
    content.narrow(body, landmark, title, cuts)
    replies.trim_thread(body, thread, title, cuts)
    is_prose = not genre.is_thread and article.is_article(body)
    is_article = is_prose and article.trim_article(body, title, cuts, is_story=genre.is_story)
    notes = cuts.review()
    if is_prose or genre.is_story:
        drop_clutter(body, title, is_story=genre.is_story)
    replies.label_posts(thread)
    if had_comments or thread.comments:
        notes += (COMMENTS_OUT,)
    if thread.is_partial:
        notes += ("The thread has more replies than this page shows.",)
    return "article" if is_article else "html", notes
