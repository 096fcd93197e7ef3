"""Replies: the content of a question, an issue or a forum thread, but not of an article."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from gatekeeper.web.extract import content, kinds, tree, wording
from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract.genre import Genre
from gatekeeper.web.extract.losses import Cuts
from gatekeeper.web.extract.tree import Element

_BOXES = ("div", "article", "li", "section", "tr", "table")
_PROPERTIES = {"comment": "comment", "suggestedAnswer": "answer", "acceptedAnswer": "answer"}
_PROFILE_LINK = re.compile(
    r"(?:^|/)(?:u|users?|members?|profiles?|people)[/?]|member(?:list)?\.php"
)
_LONGEST_NAME = 60
_LARGEST_PROFILE = 500
_REACH = 8  # how far above its author's name a reply's box may be


@dataclass
class Thread:
    """The posts of a page. If it is no thread, `comments` has its readers' comments."""

    authors: dict[Element, str] = field(default_factory=dict)  # by post; "" if it names none
    accepted: list[Element] = field(default_factory=list)
    comments: list[Element] = field(default_factory=list)
    is_partial: bool = False  # it has replies that are not in this page


def find_thread(body: Element, title: Element | None, genre: Genre) -> Thread:
    """Posts are marked, so that choosing the content spares them."""
    signatures = [part for part in body.iter("a", "span", "div", "cite", "b") if _is_author(part)]
    posts = _posts(body, signatures)
    authors = _authors(posts, signatures)
    if not posts or not (genre.is_thread or _reads_as_thread(body, title, posts, authors, genre)):
        comments = [post for post, kind in posts.items() if kind == "comment" and post in authors]
        return Thread(comments=[each for each in comments if each not in tree.lineage(title)])
    for post in posts:
        post.set(kinds.POST, "")
    accepted = [post for post in posts if _is_accepted(post, posts)]
    thread = Thread(
        authors={post: authors.get(post, "") for post in posts},
        accepted=[post for post in accepted if _post_around(post, posts) not in accepted],
        is_partial=_has_more(body),
    )
    for post in posts:
        if _post_around(post, posts) is None:
            _drop_profiles(post)
    return thread


def trim_thread(body: Element, thread: Thread, title: Element | None, cuts: Cuts) -> None:
    """Remove the lists and labels after the last post, if the posts are most of the page."""
    if not thread.authors:
        return
    posts = [part for part in tree.select(body, f".//*[@{kinds.POST}]") if part in thread.authors]
    outer = [post for post in posts if _post_around(post, thread.authors) is None]
    if sum(map(tree.prose_size, outer)) * 2 <= tree.prose_size(body):
        return
    for box, beside, is_before, _ in content.neighbours(outer[-1], body, title):
        if is_before or kinds.are_alike(box, beside) or box.tag in kinds.TEXT_TAGS:
            continue
        has_text = tree.holds(box, "pre") or kinds.passages(box) or box.get(kinds.POST) == ""
        is_side_matter = kinds.has_teaser_label(box) or (tree.holds(box, "a") and not has_text)
        if is_side_matter and not content.holds_title(box, title):
            cuts.remove(box)


def label_posts(thread: Thread) -> None:
    """Say who wrote each post if that went with its trimmings, and which one was accepted."""
    for post, author in thread.authors.items():
        labels = ["Accepted answer"] if post in thread.accepted else []
        if author and author not in tree.text_of(post):
            labels.append(author)
        holder = next(post.iter("td"), post) if post.tag in ("tr", "table") else post
        if labels and tree.size(post):
            tree.prepend(holder, tree.label(": ".join(labels)))


def _posts(body: Element, signatures: list[Element]) -> dict[Element, str]:
    """Boxes that are called a post or are one of a signed series, with the word for each."""
    found = {box: kind for box in body.iter(*_BOXES) if (kind := _kind(box))}
    found |= {box: "comment" for box in body.iter() if box.tag.endswith("-comment")}
    signed = {box for name in signatures for box in islice(name.iterancestors(*_BOXES), _REACH)}
    series = Counter(map(_series, signed))
    in_series = {box for box in signed if series[_series(box)] > 1 and _has_words(box)}
    for name in signatures:
        boxes = list(islice(name.iterancestors(*_BOXES), _REACH))
        if not any(box in found for box in boxes):
            members = (box for box in boxes if box in in_series)
            found |= dict.fromkeys(islice(members, 1), "comment")
    return {box: kind for box, kind in found.items() if _is_post(box)}


def _series(box: Element) -> tuple[Element | None, str, str]:
    return box.getparent(), box.tag, tree.names_of(box).partition(" ")[0]


def _has_words(box: Element) -> bool:
    return box.tag != "tr" and (tree.holds(box, "p") or kinds.passages(box) > 0)


def _kind(box: Element) -> str:
    if not box.keys():
        return ""
    if kind := _PROPERTIES.get(box.get("itemprop", "").rpartition(" ")[2]):
        return kind
    found = names.POST.search(tree.all_names_of(box, "data-testid"))
    return found["kind"] if found else ""


def _is_post(box: Element) -> bool:
    if tree.inside(box, "pre", "code", "nav", "aside", "footer", "dialog", "blockquote"):
        return False
    if any(map(names.SIDEBAR.in_class_or_id, box.iterancestors("div"))):
        return False
    heading = tree.first(box, "h2", "h3", "h4")
    is_teaser = heading is not None and kinds.leads_away(heading) and not _is_signature(heading)
    return tree.prose_size(box) > 0 and not (is_teaser and tree.size(box) < kinds.BLURB)


def _is_signature(heading: Element) -> bool:
    return any(map(_is_author, heading.iter()))


def _is_author(part: Element) -> bool:
    if not part.keys():
        return False
    href = part.get("href", "")
    is_named = (
        part.get("itemprop") == "author"
        or part.get("rel") == "author"
        or part.get("data-hovercard-type") == "user"
        or names.AUTHOR.in_class(part)
        or (bool(href) and "#" not in href and _PROFILE_LINK.search(href))
    )
    return bool(is_named) and 0 < tree.size(part) < _LARGEST_PROFILE


def _post_around(element: Element, posts: dict[Element, str]) -> Element | None:
    return next((box for box in element.iterancestors() if box in posts), None)


def _authors(posts: dict[Element, str], signatures: list[Element]) -> dict[Element, str]:
    authors: dict[Element, str] = {}
    # An editor may be named before the author.
    for part in sorted(signatures, key=lambda part: part.get("itemprop") != "author"):
        post = _post_around(part, posts)
        if post is not None and post not in authors and not tree.inside(part, "blockquote"):
            inner = tree.select(part, ".//*[@itemprop='name'] | .//a")
            name = next(filter(None, map(tree.text_of, [*inner, part])))
            if len(name) <= _LONGEST_NAME:
                authors[post] = name
    for post in posts:
        if name := tree.any_attribute(post, ("data-author", "author")):
            authors.setdefault(post, " ".join(name.split())[:_LONGEST_NAME])
    return authors


def _reads_as_thread(
    body: Element,
    title: Element | None,
    posts: dict[Element, str],
    authors: dict[Element, str],
    genre: Genre,
) -> bool:
    """For a page that does not say so: whether its replies are on a par with its opening."""
    if genre.is_story:
        return False
    outer = [post for post in posts if _post_around(post, posts) is None]
    peers = [post for post in outer if posts[post] != "comment" and not _is_under_comments(post)]
    # A list of common questions has answers too, but nobody signs them or replies to them.
    is_discussed = bool(authors) or "comment" in posts.values()
    for answer in (post for post in peers if posts[post] == "answer"):
        if is_discussed or names.ACCEPTED.in_class(answer):
            return True
    signed = [post for post in peers if any(part in authors for part in post.iter())]
    if len(signed) > 1 or any(posts[post] == "reply" for post in signed):
        return True
    is_series = len(peers) > 1 and kinds.are_alike(*peers[:2]) and posts[peers[0]] != "answer"
    lone = set() if is_series else set(peers)
    replies = [post for post in posts if post not in lone and _post_around(post, posts) not in lone]
    replies += [post for post in posts if posts[post] == "comment"]
    if not (is_series or any(post in authors for post in replies)):
        return False
    within = {part for post in replies for part in post.iter()}
    sizes = kinds.passage_sizes(body)
    opening = [block for block in sizes if block not in within and not tree.inside(block, "footer")]
    if not opening:
        return True
    largest = max(opening, key=sizes.__getitem__)
    boxes = list(islice(largest.iterancestors("div", "article"), _REACH))
    if any(names.OPENING.search(f"{tree.all_names_of(b)} {b.get('data-testid')}") for b in boxes):
        return True
    size = sum(sizes[block] for block in opening)
    is_article = tree.inside(largest, "article") and all(map(_is_under_comments, replies))
    if size < (kinds.STORY / 2 if is_article else kinds.STORY):
        return True
    spellings = {part.get("class") for part in within} - {None, "", "content"}
    return bool(boxes) and boxes[0].get("class") in spellings and title not in set(boxes[0].iter())


def _is_under_comments(post: Element) -> bool:
    return any(map(names.COMMENTS.in_class_or_id, post.iterancestors()))


def _is_accepted(post: Element, posts: dict[Element, str]) -> bool:
    if "acceptedAnswer" in post.get("itemprop", "") or names.ACCEPTED.in_class(post):
        return True
    path = (
        ".//*[@aria-label or @title or contains(@class, 'sr-only')][not(self::a or self::button)]"
    )
    return any(
        wording.ACCEPTED.fullmatch(mark.get("aria-label") or mark.get("title") or mark.text or "")
        and _post_around(mark, posts) is post
        for mark in tree.select(post, path)
    )


def _has_more(body: Element) -> bool:
    controls = (tree.text_of(control) for control in body.iter("a", "button"))
    return any(map(wording.MORE_REPLIES.fullmatch, controls)) or bool(
        tree.select(body, "//link[@rel='next'] | //a[@rel='next'][contains(@href, 'page')]")
    )


def _drop_profiles(post: Element) -> None:
    """A member's rank, counts and signature are repeated with each post."""
    for box in list(post.iterdescendants("div", "dl", "aside", "section", "ul", "td")):
        is_profile = names.PROFILE.in_class(box) and box.get(kinds.POST) is None
        if is_profile and tree.size(box) < _LARGEST_PROFILE and not tree.holds(box, "pre"):
            tree.remove(box)
