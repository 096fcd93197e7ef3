"""Drop what surrounds the content. A name only raises the question; what the box holds decides."""

from __future__ import annotations

from enum import Enum, auto
from functools import cached_property, lru_cache

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import kinds, tree
from gatekeeper.web.extract.controls import drop_pagers, drop_polls, is_control
from gatekeeper.web.extract.genre import Genre
from gatekeeper.web.extract.losses import Cuts, Reason
from gatekeeper.web.extract.tree import Element

_NAVIGATION_ROLES = frozenset({"navigation", "menu", "menubar", "doc-toc", "directory"})
_TRIMMING_ROLES = frozenset({"banner", "search", "toolbar", "tooltip"})
_OUTER_ROLES = frozenset({"contentinfo", "dialog", "alertdialog"})
_TEXT_TAGS = frozenset(
    {*tree.HEADINGS, "pre", "code", "dt", "dd", "td", "th", "tr", "tbody", "thead", "em", "strong"}
    | {"blockquote"}
)
_SECTIONING = ("main", "article", "section")
_SHORT = 60  # characters: a label, not a passage
_PASSAGE = 200
_SMALL_PRINT = 4_000  # a footer or a consent dialog may be longer than a short page's content


class _Kind(Enum):
    """What a box's markup says that it is."""

    LANDMARK = auto()  # by its tag or role, which is good evidence
    OUTER = auto()  # the same, for a page's footer or a dialog
    NAVIGATION = auto()
    TRIMMING = auto()
    BLURB = auto()
    COMMENTS = auto()


def drop_boilerplate(
    body: Element, landmark: Element | None, title: Element | None, cuts: Cuts, genre: Genre
) -> bool:
    """Remove menus, banners and controls. True if readers' comments were among them."""
    spared = set(tree.lineage(landmark))
    for post in tree.select(body, f".//*[@{kinds.POST}]"):
        spared.update(tree.lineage(post))
    judge = _Judge(body if landmark is None else landmark, title, genre)
    drop_polls(body)
    drop_pagers(body)
    pending = [(child, False) for child in body]
    while pending:
        element, in_content = pending.pop()
        if element not in spared and judge.is_boilerplate(element, in_content):
            _drop(element, cuts, in_content)
        elif element.tag not in ("pre", "code"):
            in_content = in_content or element is landmark or element.tag in _SECTIONING
            pending += [(child, in_content) for child in element]
    return judge.found_comments


def _drop(element: Element, cuts: Cuts, in_content: bool) -> None:
    """A form's frame stays, since it tells what the words around it are for."""
    if element.tag == "form":
        tree.rewrite(element, "form", "")
    elif _suspicion(element, in_content) in (_Kind.NAVIGATION, _Kind.TRIMMING, _Kind.LANDMARK):
        is_sure = not in_content or element.tag == "nav"
        cuts.remove(element, Reason.BOTH if is_sure else Reason.NAME)
    else:
        tree.remove(element)


class _Judge:
    def __init__(self, content: Element, title: Element | None, genre: Genre) -> None:
        self.found_comments = False
        self._content = content
        self._is_story = genre.is_story
        self._is_thread = genre.is_thread
        self._prose = tree.prose_size(content)
        self._title_path = tree.lineage(title)

    @cached_property
    def _story(self) -> Element | None:
        """The smallest box with the title and a finished piece of text."""
        return next((box for box in self._title_path if kinds.passages(box) >= kinds.STORY), None)

    def is_boilerplate(self, element: Element, in_content: bool) -> bool:
        if element.tag in _TEXT_TAGS:
            return False
        if is_control(element):
            return True
        if self._is_thread and names.COMMENTS.in_class_or_id(element):
            element.set(kinds.POST, "")
            return False
        if element.tag == "header" and self._is_title_block(element):
            return False
        in_content = in_content or (element.tag == "aside" and _is_amid_text(element))
        kind = _suspicion(element, in_content)
        if kind is _Kind.COMMENTS:
            return self._are_comments(element)
        if kind in (_Kind.NAVIGATION, _Kind.LANDMARK) and self._are_contents(element):
            element.set(kinds.CARDS, "")
            return False
        return kind is not None and self._confirms(element, kind, in_content)

    @cached_property
    def _ids(self) -> set[str]:
        return set(tree.select(self._content, "//@id | //a/@name"))

    @cached_property
    def _after_title(self) -> set[Element]:
        """What follows the title in its own box, or in the next if that holds nothing else."""
        boxes: set[Element] = set()
        for step in self._title_path:
            if step is self._content or tree.size(step) > tree.size(self._title_path[0]) + _PASSAGE:
                break
            boxes.update(step.itersiblings())
        return boxes

    def _are_contents(self, box: Element) -> bool:
        """Whether its links are what the page is for: a chapter's contents, or an index."""
        if self._is_story or self._is_thread or box.get(kinds.CARDS) is not None:
            return box.get(kinds.CARDS) is not None
        if tree.select(box, f"ancestor::*[@{kinds.CARDS}]") and box.tag != "nav":
            return names.CONTENTS.in_class_or_id(box)
        if self._after_title.isdisjoint((box, box.getparent())) or box.tag == "aside":
            return False
        targets = [link.get("href", "") for link in box.iter("a")]
        away = [href for href in targets if href and href.partition("#")[2] not in self._ids]
        if len(away) < 2 or len(away) * 2 <= len(targets):
            return False
        spelt = f"{tree.all_names_of(box, 'aria-label')} {box.get('role')}"
        if names.INDEX.search(spelt):
            return True
        is_unnamed = _named_kind(spelt) is None and self._content.tag != "body"
        return is_unnamed and len(away) > 2 and self._prose < kinds.STORY and tree.holds(box, "li")

    def _confirms(self, element: Element, kind: _Kind, in_content: bool) -> bool:
        if tree.holds(element, "pre") or kinds.is_part_of_text(element):
            return False
        prose, size = tree.prose_size(element), tree.size(element)
        if prose < _SMALL_PRINT and self._stands_apart(element, kind, in_content):
            return True
        if prose > max(_PASSAGE, self._prose * 0.4):  # it is the content, whatever it is called
            return False
        is_landmark = kind in (_Kind.LANDMARK, _Kind.OUTER)
        has_title = element in self._title_path or tree.holds(element, "h1")
        if has_title and (in_content or not is_landmark) and size < 2 * prose:
            return False
        if is_landmark or prose < size / 2 or kinds.is_promotion(element):
            return True
        if tree.holds(element, "code") or _is_listings_caption(element):
            return False
        if kind is _Kind.BLURB or not in_content:
            return prose < kinds.BLURB
        if kind is _Kind.NAVIGATION:  # a book's "sidebar" is a remark
            return prose < _SHORT and (prose < size or not tree.holds(element, "p"))
        return prose < _PASSAGE

    def _stands_apart(self, element: Element, kind: _Kind, in_content: bool) -> bool:
        """Whether the content is known to be elsewhere, so that the box's size is no doubt."""
        if not self._title_path or element in self._title_path:
            return False
        if kind in (_Kind.OUTER, _Kind.BLURB):
            return True
        is_sidebar = element.tag == "aside" or names.SIDEBAR.in_class_or_id(element)
        if in_content or not is_sidebar or self._story is None:
            return False
        return not tree.is_within(element, self._story)

    def _are_comments(self, box: Element) -> bool:
        """Comments on a finished piece go. A thread that is the page's substance stays."""
        if box in self._title_path or kinds.is_part_of_text(box):
            return False
        prose = tree.prose_size(box)
        is_minor = prose < self._prose * 0.6 and not tree.holds(box, "pre")
        if is_minor or (_holds_comments(box) and self._is_finished_without(box)):
            self.found_comments = self.found_comments or kinds.passages(box) > 0
            return True
        return False

    def _is_finished_without(self, box: Element) -> bool:
        if self._is_story:
            return True
        article = next((part for part in self._title_path if part.tag == "article"), None)
        if article is None:
            return False
        inner = tree.prose_size(box) if tree.is_within(box, article) else 0
        return tree.prose_size(article) - inner >= kinds.STORY

    def _is_title_block(self, header: Element) -> bool:
        """Whether a header holds the page's title or a section's, and not the site's name."""
        if _named_kind(tree.names_of(header)):
            return False
        menus = list(header.iter("ul", "form"))
        if header in self._title_path:
            return all(tree.inside(menu, "nav") for menu in menus)
        if menus:
            return False
        if tree.holds(header, "code"):
            return True
        heading = tree.first(header, *tree.HEADINGS)
        if heading is None or not tree.prose_size(heading) or tree.inside(heading, "a"):
            return False
        return heading.tag != "h1"


def _suspicion(element: Element, in_content: bool) -> _Kind | None:
    tag, role = element.tag, element.get("role")
    spelt = tree.names_of(element)
    if tag == "dialog" or role in _OUTER_ROLES or "modal" in spelt.split():
        return _Kind.OUTER
    if tag in ("nav", "search") or role in _NAVIGATION_ROLES or role in _TRIMMING_ROLES:
        return _Kind.LANDMARK
    if tag in ("footer", "header", "aside") or role == "complementary":
        if tree.inside(element, "blockquote", "figure") or _is_remark(element):
            return None
        if not in_content:
            return {"footer": _Kind.OUTER, "aside": _Kind.NAVIGATION}.get(tag, _Kind.LANDMARK)
        if tag == "footer":
            return _Kind.TRIMMING
        if tag != "header" and (kinds.is_mostly_links(element) or kinds.is_promotion(element)):
            return _Kind.NAVIGATION
    if tag == "form" and tree.size(element) < _PASSAGE:
        return _Kind.TRIMMING
    if kind := _named_kind(spelt):
        return None if _is_remark(element) else kind
    kind = _named_kind(tree.names_of(element, "id"))
    return kind if kind and not _is_anchor(element) else None


@lru_cache(maxsize=8192)
def _named_kind(spelt: str) -> _Kind | None:
    spelt = names.without_modifiers(spelt)
    patterns = (
        (names.BLURB, _Kind.BLURB),
        (names.NAVIGATION, _Kind.NAVIGATION),
        (names.TRIMMING, _Kind.TRIMMING),
        (names.COMMENTS, _Kind.COMMENTS),
    )
    return next((kind for pattern, kind in patterns if pattern.search(spelt)), None)


def _holds_comments(box: Element) -> bool:
    parts = box.iterdescendants("div", "li", "article")
    return any(map(names.COMMENT.in_class, parts))


def _is_listings_caption(element: Element) -> bool:
    """A bar right above code names its file."""
    following = element.getnext()
    return following is not None and following.tag == "pre"


def _is_amid_text(element: Element) -> bool:
    """Whether paragraphs or code stand right beside it, so that it is in the flow of the text."""
    beside = (element.getprevious(), element.getnext())
    return any(other is not None and other.tag in ("p", "pre") for other in beside)


def _is_remark(element: Element) -> bool:
    """A note or a footnote, which is content though it stands aside."""
    patterns = (names.NOTE, names.NOTE_KIND, names.FOOTNOTE)
    return element.get("role") in ("note", "doc-footnote") or (
        element.tag in ("aside", "footer") and any(each.in_class(element) for each in patterns)
    )


def _is_anchor(element: Element) -> bool:
    """Whether the id names a topic of the page, as in `<section id="pagination">`."""
    is_contents = names.CONTENTS.search(tree.names_of(element, "id"))
    if _holds_comments(element) or (is_contents and kinds.is_mostly_links(element)):
        return False
    if element.tag not in ("div", "nav", "ul", "table", "aside", "footer", "header"):
        return True
    has_permalink = any(link.get("href") == f"#{element.get('id')}" for link in element.iter("a"))
    if has_permalink and not kinds.is_mostly_links(element):
        return True
    first = tree.first(element, *tree.HEADINGS, "dt")
    last_word = tree.names_of(element, "id").rpartition("-")[2]
    return "section" in tree.names_of(element) or (
        first is not None and last_word in tree.text_of(first).lower()
    )
