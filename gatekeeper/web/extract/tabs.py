"""Tab groups: every panel is kept, under the name of its tab."""

from __future__ import annotations

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element

_REACH = 3  # how many boxes may lie between a row of tabs and the group


def label_tabs(body: Element) -> None:
    for row in [element for element in body.iter("div", "ul", "nav") if is_tab_row(element)]:
        tabs = tree.with_role(row, "tab") or list(row)
        titles = [title for tab in tabs if (title := tree.text_of(tab))]
        if not titles or tree.holds(row, "pre", "p", "table"):
            continue
        panels = _panels(row) or _unnamed_panels(row, len(titles))
        if len(panels) == len(titles):
            for title, panel in zip(titles, panels, strict=True):
                panel.attrib.pop("class", "")
                tree.prepend(panel, tree.label(f"Tab: {title}"))
            tree.remove(row)
        elif panels:  # the others are not in the page until they are clicked
            tree.rewrite(row, "p", f"Tabs (not all are in the page): {', '.join(titles)}")


def is_tab_row(element: Element) -> bool:
    if element.get("role") == "tablist":
        return True
    spelt = tree.names_of(element)
    if "tab" not in spelt:
        return False
    is_buttons = len(element) > 1 and all(tab.tag in ("label", "button") for tab in element)
    return bool(names.TAB_LIST.search(spelt)) or (is_buttons and "tabs" in spelt.split())


def _is_panel(element: Element) -> bool:
    if role := element.get("role"):
        return role == "tabpanel"
    return element.tag != "li" and names.TAB_PANEL.in_class(element)


def _panels(row: Element) -> list[Element]:
    """The panels that follow the row, but not those of a group within them or after them."""
    for start in tree.lineage(row)[:_REACH]:
        panels: list[Element] = []
        for sibling in start.itersiblings():
            found = _outermost_panels(sibling, _REACH)
            if not found and (panels or tree.size(sibling)):
                break
            panels += found
            if found and found[0] is not sibling:
                break
        if panels:
            return panels
    return []


def _unnamed_panels(row: Element, count: int) -> list[Element]:
    """The children of the only box after the row, if there is a listing for each tab."""
    box = row.getnext()
    if box is None or box.getnext() is not None or len(box) != count:
        return []
    return list(box) if all(tree.holds(panel, "pre") for panel in box) else []


def _outermost_panels(element: Element, depth: int) -> list[Element]:
    if _is_panel(element):
        return [element]
    if not depth or is_tab_row(element):
        return []
    return [panel for child in element for panel in _outermost_panels(child, depth - 1)]
