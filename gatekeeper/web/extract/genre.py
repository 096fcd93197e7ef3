"""What kind of page it says it is, in its structured data, its meta tags and its address."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element

_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)"')
_THREAD_TYPES = frozenset({"QAPage", "DiscussionForumPosting"})
_STORY_TYPE = re.compile(r"\w*NewsArticle|\w*BlogPosting")
_THREAD_PATH = re.compile(
    r"/(?:issues?|pulls?|merge_requests|discussions?|questions?|threads?|t|ticket|bugs?)/"
    r"(?:[^/]*/)?[^/]*\d|/comments/\w+/|(?:view|show)_?(?:topic|thread|bug)|/forums?/.|/item$"
)
_DATED = (
    "boolean(//meta[@property='article:published_time']"
    " | //h1/ancestor::*[contains(@class, 'type-post') or contains(@class, 'h-entry')])"
)


class Genre(NamedTuple):
    is_thread: bool  # a question, an issue or a forum's topic
    is_story: bool  # a news article or a blog's post
    summary: str  # the page's own description of itself


def genre_of(root: Element, url: str) -> Genre:
    data = tree.select(root, "//script[contains(@type, 'ld+json')]/text()")
    types = {name for text in data for name in _TYPE.findall(text)}
    types |= {value.rpartition("/")[2] for value in tree.select(root, "//@itemtype")}
    is_declared_story = any(map(_STORY_TYPE.fullmatch, types))
    is_thread = not types.isdisjoint(_THREAD_TYPES) or (
        not is_declared_story and bool(_THREAD_PATH.search(urlsplit(url).path))
    )
    has_date = any("datePublished" in text for text in data)
    is_dated = is_declared_story or ("Article" in types and has_date) or bool(root.xpath(_DATED))
    # A list of posts describes each of them as a post.
    is_list = (
        not types.isdisjoint(("CollectionPage", "SearchResultsPage"))
        or len(tree.select(root, "//*[@itemprop='blogPost']")) > 1
    )
    summaries = tree.select(root, "//meta[@name='description']/@content")
    return Genre(is_thread, is_dated and not (is_thread or is_list), "".join(summaries[:1]))
