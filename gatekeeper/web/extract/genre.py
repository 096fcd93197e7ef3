"""What kind of page it says it is, in its structured data, its meta tags and its address."""

from __future__ import annotations

import re
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element

_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)"')
_THREAD_TYPES = frozenset({"QAPage", "DiscussionForumPosting"})
_LIST_TYPES = frozenset({"CollectionPage", "SearchResultsPage"})
_STORY_TYPE = re.compile(r"\w*NewsArticle|\w*BlogPosting")
_THREAD_PATH = re.compile(
    r"/(?:issues?|pulls?|merge_requests|discussions?|questions?|threads?|t|ticket|bugs?)/"
    r"(?:[^/]*/)?[^/]*\d|/comments/\w+/|(?:view|show)_?(?:topic|thread|bug)|/forums?/.|/item$"
)
_ENTRY = re.compile(r"\b(?:type-post|h-entry)\b")


class Genre(NamedTuple):
    is_thread: bool  # a question, an issue or a forum's topic
    is_story: bool  # a news article or a blog's post
    summary: str  # the page's own description of itself


def genre_of(root: Element, url: str) -> Genre:
    scripts = (script for script in root.iter("script") if "ld+json" in script.get("type", ""))
    data = " ".join(script.text or "" for script in scripts)
    items = [value.rpartition("/")[2] for value in tree.select(root, "descendant::*/@itemtype")]
    types = {*_TYPE.findall(data), *items}
    metas = {m.get("property") or m.get("name"): m.get("content", "") for m in root.iter("meta")}
    is_declared_story = any(map(_STORY_TYPE.fullmatch, types))
    is_thread = not types.isdisjoint(_THREAD_TYPES) or (
        not is_declared_story and bool(_THREAD_PATH.search(urlsplit(url).path))
    )
    around_titles = (box for title in islice(root.iter("h1"), 3) for box in title.iterancestors())
    is_dated = (
        is_declared_story
        or "article:published_time" in metas
        or ("Article" in types and "datePublished" in data)
        or any(_ENTRY.search(box.get("class", "")) for box in around_titles)
    )
    # A list of posts describes each of them as a post.
    is_list = not types.isdisjoint(_LIST_TYPES) or (
        items.count("BlogPosting") > 1 and "article:published_time" not in metas
    )
    return Genre(is_thread, is_dated and not (is_thread or is_list), metas.get("description", ""))
