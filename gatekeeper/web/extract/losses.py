"""What was cut and is probably content is put back, or the model is told of it."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from gatekeeper.web.extract import kinds, tree
from gatekeeper.web.extract.genre import Genre
from gatekeeper.web.extract.tree import Element

WAY_OUT = 'Fetch again with a prompt that starts "verbatim:" for the whole page.'

_LEAST = 300  # less text is never worth a doubt
_SHARE = 0.3  # of what was kept
_THIN = 1_200  # a page with less prose may be there for its links
_TITLE = 18  # the size of a link that names a page; a menu's are shorter
_PROBE = 50  # letters by which a text is recognised


class Reason(Enum):
    """Why a box was cut, the weakest evidence first."""

    PLACE = auto()  # it stood beside the content
    NAME = auto()  # it stood in the content, and was called a menu, an offer or the like
    BOTH = auto()  # it stood outside the content, and was called so


class _Cut(NamedTuple):
    box: Element
    parent: Element
    previous: Element | None
    reason: Reason
    follows_title: bool


class Cuts:
    """Removes boxes that might be content, and remembers them."""

    def __init__(self, body: Element, title: Element | None, genre: Genre) -> None:
        self._body = body
        self._genre = genre
        self._cuts: list[_Cut] = []
        path = tree.lineage(title)
        self._later = {box for step in path for box in step.itersiblings()} if path else {body}

    def remove(self, box: Element, reason: Reason = Reason.PLACE) -> None:
        if (parent := box.getparent()) is not None:
            follows_title = not self._later.isdisjoint(tree.lineage(box))
            self._cuts.append(_Cut(box, parent, box.getprevious(), reason, follows_title))
            tree.remove(box)

    def review(self) -> tuple[str, ...]:
        """If much was cut on weak evidence, put it back. Gives a note if much is still missing."""
        kept = tree.size(self._body)
        if sum(tree.size(cut.box) for cut in self._cuts) <= max(_LEAST, kept * _SHARE):
            return ()
        prose, text = tree.prose_size(self._body), tree.letters_of(self._body)
        cuts = [cut for cut in self._cuts if _is_in_doubt(cut, prose)]
        listings = {cut.box: size for cut in cuts if (size := self._listing(cut, prose))}
        doubts = {cut.box: self._lost_text(cut, text) for cut in cuts} | listings
        weak = {cut.box for cut in cuts if cut.reason is Reason.PLACE or cut.box in listings}
        # A story is known to be one piece, so what stands beside it is seldom more of it.
        is_finished = self._genre.is_story and prose >= _THIN
        if not is_finished and sum(doubts[box] for box in weak) > max(_LEAST, kept * _SHARE):
            self._restore({box for box in weak if doubts.pop(box)})
            kept = tree.size(self._body)
        missing = sum(doubts.values())
        if missing <= max(_LEAST, kept * (2 * _SHARE if is_finished else _SHARE)):
            return ()
        share = missing / (missing + kept)
        return (f"About {share:.0%} of the text was left out, and may be content. {WAY_OUT}",)

    def _listing(self, cut: _Cut, prose: int) -> int:
        """The size of a list of other pages, where the page has little else to offer."""
        if prose >= _THIN or self._genre.is_story or not cut.follows_title:
            return 0
        if cut.reason is Reason.BOTH or tree.size(cut.box) < prose or not _is_links(cut.box):
            return 0
        links = [tree.size(link) for link in cut.box.iter("a")]
        are_titles = sum(size for size in links if size >= _TITLE) * 2 > sum(links)
        return tree.size(cut.box) if are_titles or kinds.is_teasers(cut.box) else 0

    def _lost_text(self, cut: _Cut, kept: str) -> int:
        """How much of a box reads like content that the file does not have."""
        if _is_links(cut.box):
            return 0
        passages = kinds.passage_sizes(cut.box)
        new = sum(size for p, size in passages.items() if tree.letters_of(p)[:_PROBE] not in kept)
        summary = tree.letters(self._genre.summary)[:_PROBE]
        is_summarised = len(summary) == _PROBE and summary in tree.letters_of(cut.box)
        is_section = cut.reason is Reason.PLACE and cut.follows_title and (new or not passages)
        if is_section or (is_summarised and summary not in kept):  # its short lines count too
            return tree.prose_size(cut.box) - sum(passages.values()) + new
        return new

    def _restore(self, boxes: set[Element]) -> None:
        """Undo every cut, the last first, so that each box finds its place. Then cut the others."""
        for box, parent, previous, *_ in reversed(self._cuts):
            if previous is not None and previous.getparent() is parent:
                previous.addnext(box)
            else:
                parent.insert(0 if previous is None else len(parent), box)
        for cut in self._cuts:
            if cut.box not in boxes:
                tree.remove(cut.box)


def _is_in_doubt(cut: _Cut, prose: int) -> bool:
    box = cut.box
    if tree.size(box) < kinds.LABEL or (cut.reason is Reason.BOTH and prose >= kinds.STORY):
        return False
    return not (kinds.has_teaser_label(box) or kinds.is_legal_line(box) or kinds.is_invitation(box))


def _is_links(box: Element) -> bool:
    return kinds.is_teasers(box) or kinds.is_mostly_links(box)
