"""What a publisher sets in and after an article: invitations, advertisements, teasers, contacts.

Wording only raises the question. A box goes if it is also small and set apart from the text.
"""

from __future__ import annotations

from collections import Counter
from itertools import islice

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import kinds, tree, wording
from gatekeeper.web.extract.tree import Element

_BOXES = ("div", "section", "aside", "address", "footer", "ul", "table", "figure")
_LINE = 250  # the size of a sentence or two
_LARGEST_SHARE = 0.25  # of the article's prose, for one box
_LONGEST_RUN = 12  # blocks under one heading


def drop_clutter(body: Element, title: Element | None, *, is_story: bool) -> None:
    """`is_story` says that the page is news or a blog's post, whose links are seldom its point."""
    sizes = kinds.passage_sizes(body)
    if not sizes:
        return
    most = sum(sizes.values()) * _LARGEST_SHARE
    home = _home(sizes)
    spared = {*tree.lineage(title), *tree.lineage(home)}
    pending = list(body)
    while pending:
        element = pending.pop()
        if element.tag in ("pre", "blockquote") or element.getparent() is None:
            continue
        if element not in spared and (parts := _clutter(element, home, most, is_story)):
            for part in parts:
                tree.remove(part)
        elif element.tag not in ("p", "li", "table"):
            pending += element


def _home(sizes: dict[Element, int]) -> Element:
    """The box whose own paragraphs are the bulk of the text."""
    totals: Counter[Element] = Counter()
    for block, size in sizes.items():
        totals[next(block.iterancestors(), block)] += size
    return totals.most_common(1)[0][0]


def _clutter(element: Element, home: Element, most: float, is_story: bool) -> list[Element]:
    if not is_story and _is_authors_section(element):
        return []
    if is_story and element.tag == "figure" and tree.holds(element, "figcaption"):
        return [part for part in element.iter("span") if (part.text or "").startswith("(Image: ")]
    is_line = element.tag in ("p", "div") and kinds.is_leaf(element)
    if is_line or element.tag in tree.HEADINGS[1:]:
        text = tree.text_of(element)
        if run := _labelled_run(element, text, home, is_story):
            return run
        if is_line and _is_stray_line(element, text, is_story):
            return [element]
    if element.tag not in _BOXES or kinds.is_reference(element):
        return []
    if kinds.is_teasers(element):
        # A list of recommendations, each under a link, may be the article itself.
        share = 4 if kinds.has_teaser_label(element) else int(is_story)
        return [element] if tree.prose_size(element) < most * share else []
    if tree.prose_size(element) > min(kinds.BLURB, max(most, _LINE)):
        return []
    return [element] if _is_inset(element, home, is_story) else []


def _is_authors_section(element: Element) -> bool:
    """In a manual, "Related pages" and "Contact" are sections, and can be linked to."""
    parent = element.getparent()
    if element.tag in tree.HEADINGS and parent is not None and parent.tag == "section":
        element = element if element.get("id") else parent
    return kinds.has_anchored_heading(element) or (
        element.tag == "section" and "id" in element.attrib
    )


def _is_stray_line(line: Element, text: str, is_story: bool) -> bool:
    """A line that is no part of the article, though it stands among its paragraphs."""
    if len(text) > _LINE or tree.holds(line, "code"):
        return False
    if wording.ADVERTISEMENT.fullmatch(text) or wording.SHARING.fullmatch(text):
        return True
    links = [link for link in line.iter("a") if link.get("href")]
    if is_story and text.startswith(("©", "Copyright")) and kinds.is_legal_line(line):
        return True
    if not links:
        return bool(wording.OUR_NEWSLETTER.search(text) and wording.APPEAL.match(text))
    if all("tag" in link.get("rel", "").split() for link in links):
        return tree.prose_size(line) < kinds.LABEL
    if pointer := wording.POINTER.match(text):
        return is_story and tree.prose_size(line) <= len(pointer[0].encode()) + 5
    return bool(wording.INVITATION.search(text) and wording.APPEAL.match(text))


def _labelled_run(label: Element, text: str, home: Element, is_story: bool) -> list[Element]:
    """A heading such as "Related stories" or "Press contact", with the blocks under it."""
    is_teasers = wording.TEASERS.fullmatch(text) or (is_story and wording.POINTER.fullmatch(text))
    if len(text) > kinds.PARAGRAPH or not (is_teasers or wording.CONTACT.fullmatch(text)):
        return []
    run = [label]
    for block in islice(label.itersiblings(), _LONGEST_RUN):
        if tree.is_within(home, block) or kinds.is_reference(block):
            break
        if is_teasers:
            fits = kinds.is_mostly_links(block) or kinds.is_teasers(block)
        else:
            is_address = _has_contact(block) and tree.size(block) < _LINE * 2
            fits = block.tag not in tree.HEADINGS and (is_address or not kinds.passages(block))
        if not fits and tree.size(block):
            break
        run.append(block)
    is_whole = is_teasers or any(map(_has_contact, run))
    return run if is_whole and any(map(tree.size, run[1:])) else []


def _is_inset(box: Element, home: Element, is_story: bool) -> bool:
    spelt = names.without_modifiers(tree.all_names_of(box) if is_story else tree.names_of(box))
    if names.CLUTTER.search(spelt) or any(str(name).startswith("data-ad") for name in box.attrib):
        return True
    if box.tag in ("ul", "table", "figure") or not (text := tree.text_of(box)):
        return False
    opening = tree.opening(box)
    if wording.ADVERTISEMENT.fullmatch(opening) or wording.BIOGRAPHY.fullmatch(opening):
        return not kinds.are_alike(box, home)
    # Some sites put each paragraph in a box of its own.
    if kinds.are_alike(box, home) or (len(box) == 1 and box[0].tag == "p" and not box.keys()):
        return False
    if is_story and _is_teaser(box, opening):
        return True
    if wording.INVITATION.search(text) and any(map(wording.APPEAL.match, tree.pieces(box))):
        return True
    is_contact = box.tag == "address" or (_has_contact(box) and not _has_sentences(box))
    return is_contact and (is_story or bool(wording.CONTACT.fullmatch(opening)))


def _is_teaser(box: Element, opening: str) -> bool:
    """One link to another article, with a label, a picture or a headline."""
    if wording.POINTER.fullmatch(opening) or wording.TEASERS.fullmatch(opening):
        return tree.holds(box, "a") and (kinds.is_mostly_links(box) or not kinds.passages(box))
    has_headline = any(map(kinds.leads_away, box.iter(*tree.HEADINGS)))
    is_heading = has_headline and not kinds.has_picture(box) and len(box) == 1
    return (
        kinds.is_mostly_links(box) and (has_headline or kinds.has_picture(box)) and not is_heading
    )


def _has_contact(box: Element) -> bool:
    targets = (link.get("href", "") for link in box.iter("a"))
    return any(target.startswith(("mailto:", "tel:")) for target in targets) or bool(
        wording.CONTACT_DETAIL.search(" ".join(map(str, box.itertext())))
    )


def _has_sentences(box: Element) -> bool:
    return any(len(piece.encode()) > kinds.PARAGRAPH for piece in map(str, box.itertext()))
