"""Formulas become TeX; images, scripts and the like go, leaving what words they stood for."""

from __future__ import annotations

from lxml import etree

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import kinds, tree, wording
from gatekeeper.web.extract.tree import Element

_WORDLESS = (
    *("link", "meta", "svg", "canvas", "map", "object", "embed", "source"),
    *("video", "audio", "select", "datalist", "img", "iframe", "input", "title", "template"),
)
_NOSCRIPT_CONTENT = 500  # characters; less is a plea to turn scripts on
_TYPED = ("text", "email", "search", "password", "tel", "url")
_DIAGRAM_LABELS = 3  # a drawing with fewer is a logo or a badge
_TEX = {
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "mover": "\\overset{{{1}}}{{{0}}}",
    "munder": "\\underset{{{1}}}{{{0}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
    "mfrac": "\\frac{{{0}}}{{{1}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
}
_TEX_JOINED = {
    "msqrt": ("\\sqrt{", "", "}"),
    "mtable": ("\\begin{matrix}", " \\\\ ", "\\end{matrix}"),
    "mtr": ("", " & ", ""),
    "mfenced": ("(", ", ", ")"),
}


def replace_formulas(body: Element) -> None:
    """This comes before hidden text goes, since a formula's source is hidden. Scripts go too."""
    _open_templates(body)
    for formula in list(body.iter("math")):
        _replace_mathml(formula)
    for script in list(body.iter("script")):
        if (kind := script.get("type", "")).startswith("math/tex"):
            _write_formula(script, script.text or "", "display" in kind)
    etree.strip_elements(body, "script", "style", with_tail=False)


def replace_media(body: Element) -> None:
    for drawing in list(body.iter("svg")):
        _list_labels(drawing)
    for image in list(body.iter("img", "svg")):
        _replace_image(image)
    for form in body.iter("form"):
        if _is_only_a_frame(form):
            form.tag = "div"
    for box in list(body.iter("input")):
        if box.get("type") == "checkbox" and "disabled" in box.attrib and tree.inside(box, "li"):
            tree.rewrite(box, "span", "[x] " if "checked" in box.attrib else "[ ] ")
    etree.strip_elements(body, *_WORDLESS, with_tail=False)
    for fallback in list(body.iter("noscript")):
        if tree.size(fallback) < _NOSCRIPT_CONTENT and not tree.select(fallback, ".//@itemprop"):
            tree.remove(fallback)


def _is_only_a_frame(form: Element) -> bool:
    """A form with text in it and nothing to type in, such as one round a reply or a product."""
    types = (field.get("type", "text").lower() for field in form.iter("input"))
    if any(kind in _TYPED for kind in types) or tree.holds(form, "textarea"):
        return False
    return tree.holds(form, "p") or not tree.holds(form, "select", "button", "label")


def _list_labels(drawing: Element) -> None:
    labels = list(filter(None, map(tree.text_of, drawing.iter("text", "foreignobject"))))
    if len(labels) >= _DIAGRAM_LABELS:
        tree.rewrite(drawing, "div", f"(Diagram with the labels: {'; '.join(labels)})")


def _open_templates(body: Element) -> None:
    """A shadow root is shown; it is content unless it is only a frame for its host's children."""
    for template in body.iter("template"):
        if template.get("shadowrootmode") and tree.holds(template, "p", "pre", *tree.HEADINGS):
            template.tag = "div"


def _replace_mathml(formula: Element) -> None:
    sources = tree.select(formula, ".//annotation[contains(@encoding, 'tex')]")
    tex = tree.raw_text(sources[0]) if sources else formula.get("alttext") or _tex(formula)
    # The same formula is often there twice: as MathML, and drawn with spans or as an image.
    whole = formula
    for box in list(formula.iterancestors())[:3]:
        is_drawing = box.tag.startswith("mjx-") or names.MATH.in_class(box)
        if is_drawing and len(box) <= 3 and len(box.findall(".//math")) == 1:
            whole = whole if (box.text or "").strip() else box
    _write_formula(whole, tex, formula.get("display") == "block")


def _tex(node: Element) -> str:
    parts = [_tex(child) for child in node if not child.tag.startswith("annotation")]
    if node.tag in _TEX:
        return _TEX[node.tag].format(*parts, "", "", "")
    opening, between, closing = _TEX_JOINED.get(node.tag, ("", "", ""))
    return opening + (node.text or "").strip() + between.join(parts) + closing


def _write_formula(element: Element, tex: str, is_block: bool) -> None:
    tex = " ".join(tex.split())
    if tex.startswith("{\\displaystyle ") and tex.endswith("}"):
        tex = tex.removeprefix("{\\displaystyle ")[:-1].strip()
    fence = "$$" if is_block else "$"
    tree.rewrite(element, "div" if is_block else "span", f"{fence}{tex}{fence}" if tex else "")


def _replace_image(image: Element) -> None:
    """An image's words are kept where it is all there is to read: a formula, a cell, a figure."""
    words = " ".join(tree.any_attribute(image, ("alt", "aria-label")).split())
    parent = image.getparent()
    if parent is not None and image.tag == "img" and ".svg" not in image.get("src", ""):
        parent.set(kinds.PICTURE, "")
    if not words or parent is None or words.startswith("data:"):
        return
    is_emoji = len(words) <= 2 and not words.isascii()
    is_described = image.tag == "img" and len(words) > 15
    if words.startswith("\\[") and words.endswith("\\]"):
        _write_formula(image, words[2:-2], True)
    elif words[0] == words[-1] == "$" or any(map(names.MATH.in_class, (image, parent))):
        _write_formula(image, words.strip("$"), False)
    elif (
        is_emoji
        or wording.ACCEPTED.fullmatch(words)
        or _is_alone_in(image, "td", "th", *tree.HEADINGS)
    ):
        tree.rewrite(image, "span", words)
    elif is_described and not tree.inside(image, "a") and _is_alone_in(image, "p", "figure", "div"):
        tree.rewrite(image, "span", f"(Image: {words})")


def _is_alone_in(image: Element, *tags: str) -> bool:
    box = tree.around(image, "td", "th", *tree.BLOCKS)
    if box is None or box.tag not in tags or tree.has_over(box, 3):
        return False
    return box.tag == "figure" or tree.size(box) == tree.size(image)
