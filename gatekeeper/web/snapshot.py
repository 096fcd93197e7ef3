"""What is done to a page in the browser once it has loaded: open its sections, and read it."""

from __future__ import annotations

from playwright.async_api import Page as Tab

from gatekeeper.web.extract import Page, extract
from gatekeeper.web.extract.styles import COMPUTED
from gatekeeper.web.types import SIZE_LIMIT, GiveUp

# Only a section whose content is not in the page yet is clicked, and each only once.
_CLOSED = """const closed = () => [...document.querySelectorAll(
        ":is(button, [role=button])[aria-expanded=false]:not(:disabled)")].filter(button =>
    !(window.gatekeeperClicked ??= new WeakSet()).has(button)
    && !(button.form && button.type == "submit")
    && !button.matches("[aria-haspopup]:not([aria-haspopup=false]), [role=combobox]")
    && !button.closest("a, nav, header, footer, aside, dialog, [role=navigation], [role=menu]")
    && button.innerText.trim() && button.getClientRects().length
    && !document.getElementById(button.getAttribute("aria-controls"))?.textContent.trim());"""
_OPEN = f"""milliseconds => {{ {_CLOSED}
    const buttons = closed(), end = performance.now() + milliseconds;
    for (const button of buttons) {{
        if (window.gatekeeperIsLate = performance.now() > end) break;
        gatekeeperClicked.add(button);
        button.click();
    }}
    return buttons.length;
}}"""
# A long list may draw only the rows that fit in the window.
_STRETCH = """() => {
    if (!document.querySelector("[data-index], [class*=virtual]")) return false;
    window.innerHeight = 1e7;
    return dispatchEvent(new Event("resize"));
}"""
_IS_PARTIAL = f"""() => {{ {_CLOSED}
    return [...document.querySelectorAll("[class*=virtual]")].some(list =>
        parseFloat(list.style.paddingBottom) > 1000 || list.querySelector("[data-index]")
            && list.scrollHeight > 3 * list.clientHeight)
        || (window.gatekeeperIsLate && closed().length > 0);
}}"""
_HTML = """([limit, attribute]) => {
    const shadowRoots = [], top = document.documentElement;
    const visit = root => {
        for (const element of root.querySelectorAll("*")) {
            const {shadowRoot, parentElement} = element;
            if (shadowRoot) { shadowRoots.push(shadowRoot); visit(shadowRoot); }
            if (element.closest("head, pre, details, svg, math, noscript")) continue;
            const {display, visibility, whiteSpace} = getComputedStyle(element), look = [];
            if (/none|flex|grid/.test(display) || (display == "block" && element.tagName == "SPAN"))
                look.push(`display:${display}`);
            if (visibility != getComputedStyle(parentElement ?? top).visibility)
                look.push(`visibility:${visibility}`);
            if (whiteSpace == "pre" && !element.querySelector("div")) look.push("white-space:pre");
            if (look.length) element.setAttribute(attribute, look.join(";"));
            else element.removeAttribute(attribute);
        }
    };
    visit(document);
    const html = top.getHTML ? top.getHTML({shadowRoots}) : top.innerHTML;
    return html.length > limit ? null : html;
}"""


async def stretch(tab: Tab) -> bool:
    """Make long lists draw all their rows. False if the page has no such list."""
    return bool(await tab.evaluate(_STRETCH))


async def is_partial(tab: Tab) -> bool:
    """Whether rows are still not drawn, or there was no time to open every section."""
    return bool(await tab.evaluate(_IS_PARTIAL))


async def open_sections(tab: Tab, seconds: float) -> bool:
    """Click on what is collapsed, such as an API explorer's endpoints. False if nothing was."""
    return bool(await tab.evaluate(_OPEN, seconds * 1000))


async def snapshot(tab: Tab, url: str, *, whole: bool) -> Page:
    html = await tab.evaluate(_HTML, [SIZE_LIMIT, COMPUTED])
    if html is None:
        raise GiveUp("too_large")
    if not tab.url.startswith(("http:", "https:")):
        raise GiveUp("render_failed", "the page left the web")
    return extract(html, url, scripts_ran=True, whole=whole)
