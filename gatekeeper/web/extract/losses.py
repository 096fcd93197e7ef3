"""What was left out, and whether it was probably content: then it is put back, or the model is told."""

from __future__ import annotations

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


class _Cut(NamedTuple):
    box: Element
    parent: Element
    previous: Element | None
    is_guess: bool  # it went for where it stood, and not for what it was called


class Cuts:
    """Removes boxes that might be content, and remembers them."""

    def __init__(self, body: Element, title: Element | None, genre: Genre) -> None:
        self._body = body
        self._genre = genre
        self._cuts: list[_Cut] = []
        # Each box that comes after the title, or lies in one that does.
        path = [title, *title.iterancestors()] if title is not None else []
        self._later = {box for step in path for box in step.itersiblings()}
        self._was_later: set[Element] = set()

    def remove(self, box: Element, *, is_guess: bool = True) -> None:
        parent = box.getparent()
        if parent is None:
            return
        if not self._later.isdisjoint((box, *box.iterancestors())):
            self._was_later.add(box)
        self._cuts.append(_Cut(box, parent, box.getprevious(), is_guess))
        tree.remove(box)

    def review(self) -> tuple[str, ...]:
        """Put back what a guess took, if that was much. Gives a note if much is still missing."""
        cuts = [cut for cut in self._cuts if tree.size(cut.box) >= kinds.LABEL]
        if not cuts:
            return ()
        kept, prose = tree.size(self._body), tree.prose_size(self._body)
        text = tree.letters(tree.raw_text(self._body))
        doubts = {cut.box: self._doubt(cut, text, is_thin=prose < _THIN) for cut in cuts}
        is_finished = self._genre.is_story and prose >= _THIN
        least = max(_LEAST, kept * (1 if is_finished else _SHARE))
        guessed = {cut.box for cut in cuts if cut.is_guess and doubts[cut.box]}
        if not is_finished and sum(doubts[box] for box in guessed) > least:
            self._restore(guessed)
            kept = tree.size(self._body)
        missing = sum(doubt for box, doubt in doubts.items() if not tree.is_within(box, self._body))
        if missing > max(least, kept * _SHARE):
            share = missing / (missing + kept)
            return (f"About {share:.0%} of the text was left out, and may be content. {WAY_OUT}",)
        return ()

    def _doubt(self, cut: _Cut, kept: str, *, is_thin: bool) -> int:
        """How much of a box reads like content that the file does not have."""
        box = cut.box
        if kinds.has_teaser_label(box) or kinds.is_legal_line(box) or kinds.is_invitation(box):
            return 0
        if kinds.is_teasers(box) or kinds.is_mostly_links(box):
            links = [size for link in box.iter("a") if (size := tree.size(link))]
            are_titles = sum(size for size in links if size >= _TITLE) * 2 > sum(links)
            is_listing = is_thin and are_titles and box in self._was_later
            return tree.size(box) if is_listing and not self._genre.is_story else 0
        passages = kinds.passage_sizes(box)
        new = sum(size for block, size in passages.items() if _probe(block) not in kept)
        summary = tree.letters(self._genre.summary)[:_PROBE]
        if len(summary) == _PROBE and summary not in kept and summary in _letters(box):
            return max(tree.size(box), _LEAST + 1) if new else 0
        if cut.is_guess and box in self._was_later and (new or not passages):
            return tree.prose_size(box) - sum(passages.values()) + new
        return new

    def _restore(self, boxes: set[Element]) -> None:
        """Undo every cut, the last first, so that each box finds its place. Then cut the others."""
        for box, parent, previous, _ in reversed(self._cuts):
            is_placed = previous is not None and previous.getparent() is parent
            if previous is not None and is_placed:
                previous.addnext(box)
            else:
                parent.insert(0 if previous is None else len(parent), box)
        for cut in self._cuts:
            if cut.box not in boxes:
                tree.remove(cut.box)


def _letters(box: Element) -> str:
    return tree.letters(tree.raw_text(box))


def _probe(block: Element) -> str:
    return _letters(block)[:_PROBE]
