"""Class names that mean the same on many sites. They are matched as `tree.spell` spells them."""

from __future__ import annotations

import re
from functools import lru_cache

from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element

# Names that are not about their own element: where a sidebar is, or how a post is filed.
_MODIFIER = re.compile(
    r"(?<![^ ])(?:\S*?(?<![^ -])(?:has|with|without|no|not)-(?!print)"
    r"|(?:tag|category)-(?!list|cloud))\S*"
)


class Convention:
    """The names for one kind of thing. A page repeats its names, so each is searched only once."""

    def __init__(self, pattern: str) -> None:
        self.pattern = re.compile(pattern)
        self.search = lru_cache(maxsize=2048)(self.pattern.search)
        self._search_raw = lru_cache(maxsize=2048)(lambda raw: self.pattern.search(tree.spell(raw)))

    def in_class(self, element: Element) -> bool:
        return self._search_raw(element.get("class", "")) is not None

    def in_class_or_id(self, element: Element) -> bool:
        return self.pattern.search(tree.all_names_of(element)) is not None


@lru_cache(maxsize=8192)
def without_modifiers(spelt: str) -> str:
    return _MODIFIER.sub("", spelt)


def _words(patterns: str) -> Convention:
    """Matches whole words of a name, so `toc` finds `page-toc` but not `stock`."""
    return Convention(rf"(?<![^ -])(?:{'|'.join(patterns.split())})(?![^ -])")


def _names(patterns: str) -> Convention:
    """Matches whole names only."""
    return Convention(rf"(?<![^ ])(?:{'|'.join(patterns.split())})(?![^ ])")


# Controls and labels that are never part of the text, even in the middle of a line.
CONTROL = _words("""
    header-?link hash-link permalink anchorjs-link edit-?section viewcode-link copy-?(?:button|btn)
    skip-(?:link|to|nav) jump-link noprint no-print print-none material-(?:icons|symbols)
""")
BUTTON = Convention(r"(?<![^ -])(?:btn|button)(?![^ ])")
UNSEEN = _words("sr-only visually-?hidden screen-?reader(?:-text|-only)?")

# Boxes around the content. One is dropped only if what it holds agrees: see `boilerplate`.
NAVIGATION = _words("""
    nav navbar navigation navbox navheader navfooter (?:top|sub|side|site|main)nav menu menubar
    (?:sphinx)?side-?bar toc table-of-contents on-this-page breadcrumbs? pagination pager
    prev-?next (?:prev|previous|next)-(?:page|post|link) toolbar related catlinks
    dropdown-(?:menu|panel|trigger|toggle)
    (?:language|lang|version|theme)-(?:switcher|selector|select|picker|toggle) tag-?(?:list|cloud)
    widget-area trending most-(?:read|popular) read-next (?:popular|recent)-(?:posts|articles)
    (?:post|entry|article)-(?:tags|categories) subpages relatedposts
""")
TRIMMING = _words("""
    (?:print)?footer masthead (?:site|global|top)-(?:header|banner|bar) announcement-?bar
    cookies?-(?:banner|bar|notice|consent|popup) consent gdpr newsletter subscribe promo
    advert(?:isement)? ads? sponsor(?:s|ed) share sharing social feedback rating
    edit-(?:this-)?(?:page|link|on-github) last-?(?:updated?|mod(?:ified)?) copyright
    adsbygoogle ad-?(?:slot|unit|wrap|box|container) dfp outbrain taboola
    search-?(?:box|bar|form) site-sub popup sharedaddy licen[cs]e-(?:box|notice)
""")
# These are trimmings even with a paragraph or two of their own.
BLURB = _words("""
    author-(?:bio|box|info|card|profile|description) about-(?:the-)?author comment-(?:respond|form)
    newsletter-(?:signup|form|box|cta) (?:subscribe|subscription|signup)-(?:widget|form|box)
""")
# Within an article, these are the publisher's and not the author's.
CLUTTER = _words("""
    newsletters? subscri(?:be|ption) sign-?up opt-?in mailchimp cta call-to-action promo(?:tion)?
    advert(?:isement|ising)? ads? sponsor(?:s|ed)? teasers?
    recirc(?:ulation)? recommend(?:ed|ations)
    related read-(?:also|next) also-read more-(?:stories|articles|posts) paywall donat(?:e|ion)
    (?:press|media)-?contacts? contact-(?:box|block|info|card|details) kontakt bio tags share social
    (?:post|entry|article)-(?:footer|nav) author-(?:block|section|wrap(?:per)?|container)
""")
BYLINE = _words("meta metadata byline dateline (?:post|entry|article)-(?:info|date|author)")
COMMENTS = _names("""
    (?:post-|article-|blog-|wp-block-)?comments comments?-(?:area|section|wrapper|container|list)
    commentlist disqus-thread
""")
SIDEBAR = _names("side-?bar widget-area")
CONTENTS = _names("toc table-of-contents")
INDEX = _words("toc toctree table-of-contents subpages child-?(?:pages|links) in-this-section")
COMMENT = _words("comment")

# A thread: its posts, who wrote them, and what is repeated with each.
POST = _names(
    r"(?:(?:js|forum|topic|thread|crawler|timeline|issue|discussion|item|bz|c|ips|lia-forum)-)?"
    r"(?P<kind>post|comment|reply|answer|message|comtr|postbit)"
    r"(?:-(?:item|container|wrapper|card|entry|block))?(?:-\d+)?"
)
OPENING = _words("question issue ticket bug thread topic-(?:body|post|starter) original-post")
REPLIES = _words("comments replies answers timeline discussion notes")
AUTHOR = _names(
    r"\S*(?:author|user-?name|author-name|comment-user|hnuser|creator)(?:-link|-coloured)?"
)
ACCEPTED = _names(r"(?:\S+-)?(?:accepted(?:-answer|-solution)?|best-answer|solution|is-answer)")
PROFILE = _names("""
    postprofile (?:message|forum|user)-signature signature(?:container)? userinfo poster
    message-user(?:-extras)? user-(?:extras|stats|title) (?:\\S+-)?author-pane post-menu
    reactions-bar post-buttons flair
""")

# What opens and closes, and what opens it.
FOLDING = _words("""
    tabs? tabbed tab-?(?:content|pane|panel) pane panel accordion collaps(?:e|ed|ible) toggled?
    spoiler faq answer solution expand(?:ed|able)? more fold(?:ed)? slide details transcript
    full-(?:text|content|description)
""")
FOLDING_GROUP = _words("""
    tabs tabbed tab-?(?:content|group|set)s? panels accordion collaps(?:e|ible) toggle spoiler faq
    expand(?:er|able) slides slider carousel switcher code-group
""")
OPENER = _words("toggler? trigger expander question (?:accordion|collaps[a-z]+)-(?:title|header)")
OVERLAY = _words("modal popup overlay dialog cookies? consent menu")
ACTIVE = _words("active selected current")
PLACEHOLDER = _words("skeleton spinner loading loader shimmer")

CONTENT = _names("""
    (?:main|page|doc|docs|article|post|entry)-?(?:content|body) content contents main markdown-body
""")
TITLE = _words("title caption")
PAGE_TITLE = _names("(?:entry|post|article|page)-(?:title|headline)")
SITE_NAME = _words("logo brand (?:site|blog)-(?:title|name)")

NOTE = _words("admonition callout alert notice notecard aside-(?:note|tip) custom-block")
NOTE_KIND = _words("note tip hint important warning caution danger attention deprecated info")
NOTE_TITLE = _words("(?:admonition|callout|alert|aside|block)-+(?:title|heading)")
FOOTNOTE = _words("footnotes? sidenote marginnote endnotes? citation")
SIGNATURE = _words("sig signature")
BADGE = Convention(r"(?:badge|label|(?<![^ -])(?:tag|pill|chip))(?![^ ])")
SEPARATOR = _words("sep separator divider")
LINES = _words("lines")

TAB_LIST = _words(
    "tabbed-labels nav-tabs tab-?list tabs-?(?:nav|header|list) tab-(?:labels|buttons)"
)
TAB_PANEL = _words("tabbed-block tab-?pane tab-?panel tabs-panel tab-item")

LINE_NUMBER = _words("""
    line-?nos? linenodiv line-?num(?:ber)? line-numbers-(?:rows|wrapper) gutter ln lnt blob-num
    ln-numbers line-?numbers lines-num linenr
""")
CODE_LINE = _names("line code-line token-line cm-line ec-line")
ROW_OF_CODE = _names(r"""
    (?:\S+-)?(?<!time-)(?<!by-)(?<!head-)line(?:-(?:contents?|row|wrapper|code|text))?
    (?:blob|lines)-code code-?(?:row|line) li-[12]
""")
SOURCE = _words("""
    code source-?code blob highlight(?:er)? syntax(?:highlighter)? hljs chroma diff
    file-(?:line|contents) monaco ace crayon terminal
""")
CODE_BOX = _names(
    "fragment code-?block programlisting literal-block sourcecode cm-content highlight"
)
PREFORMATTED = _names("code verbatim preformatted literallayout mermaid whitespace-pre")
CHANGED_LINE = {
    "removed": _names("del (?:\\S+-)?(?:remove|removed|deleted|deletion)"),
    "added": _names("ins (?:\\S+-)?(?:add|added|inserted|addition)"),
}
CODE_EXTRA = _words("""
    copy code-copy language-(?:id|name|label) lang-label code-annotation tooltip ttc
    twoslash-popup(?:-container)? error-behind
""")
LANGUAGE_LABEL = _words("language-(?:id|name|label) lang-label")
CODE_REMARK = _names("error meta-line twoslash-(?:error|meta)-line")
MATH = _words("math katex mathjax mwe-math-element arithmatex latex tex equation formula")

# These come from the class attribute as it is spelt, since `c++` and `objective-c` matter.
LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang[-:]|highlight-(?:source-|text-)?|brush:\s*|sourceCode\s+|src-)"
    r"([\w+#.-]+)"
)
NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "undefined", "nohighlight"})
BARE_LANGUAGE = _words("""
    bash sh shell console c cpp csharp css diff elixir go haskell html ini java javascript js json
    jsx kotlin lua perl php python ruby rust scala sql swift toml ts tsx typescript xml yaml
""")
