"""What survives of a page, and what does not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from web.sites import PROSE, html

from gatekeeper.web.extract import extract
from gatekeeper.web.lines import MARK, lay_out
from gatekeeper.web.types import GiveUp

URL = "https://docs.example/v1/guide"
SENTENCE = "The harbour reopened on Monday after a winter of repairs to its old stone wall, part"
STORY = "".join(
    f"<p>{SENTENCE} {n} of the report says, and the boats are back.</p>" for n in range(9)
)


def markdown(page):
    return extract(page, URL).document.markdown


def converted(body):
    """What `body` becomes at the end of an ordinary page."""
    return markdown(html(body)).rpartition("without it.")[2].strip("\n")


LINES = "```\nif a:\n\n    b()\n```"


@pytest.mark.parametrize(
    "block",
    [
        "<pre>\nif a:\n\n    b()\n</pre>",
        "<pre><b>if</b> <a href=/a>a</a>:<br><br>&nbsp;&nbsp;&nbsp;&nbsp;b()</pre>",
        "<pre><div>if a:</div><div class=line></div><div>    b()<br></div></pre>",
        "<pre><span class=line>if a:</span>\n<span class=line></span>\n"
        "<span class=line>    b()</span>",
        "<pre><span class=line>if a:</span><span class=line></span><span class=line>    b()</span>",
        "<pre><span class=linenos>1</span>if a:\n<span class=linenos>2</span>\n"
        "<span class=linenos>3</span>    b()<button>Copy</button></pre>",
        "<pre><code>if a:\n\n    b()</code><a href=/play>Run</a></pre>",
        "<table><tr><td><pre>1\n2\n3</pre><td><pre>if a:\n\n    b()</pre></table>",
        "<table><tr><td class=blob-num><td>if a:<tr><td class=blob-num><td>"
        "<tr><td class=blob-num><td>    b()</table>",
        "<div class=fragment><div class=line>if a:</div>\n<div class=line></div>\n"
        "<div class=line>    b()</div></div>",
        "<p><code>\n  if a:<br>\n  <br>\n  &nbsp;&nbsp;&nbsp;&nbsp;b()\n</code></p>",
        "<div><code>if a:\n\n    b()</code></div>",
    ],
)
def test_code_keeps_its_lines_and_nothing_else(block):
    assert converted(block) == LINES


@pytest.mark.parametrize(
    ("block", "language"),
    [
        ("<pre><code class='hljs language-c++'>x</code></pre>", "c++"),
        ("<div class=highlight-python><div class=highlight><pre>x</pre></div></div>", "python"),
        ("<div><span>js</span><pre class='brush: js'>x</pre></div>", "js"),
        (
            "<figure class='highlight python'><div><table><tr><td class=gutter><pre>1</pre>"
            "<td><pre>x</pre></table></div></figure>",
            "python",
        ),
        ("<pre data-language=TOML>x</pre>", "toml"),
        ("<pre class='rust example'>x</pre>", "rust"),
        ("<div class=highlight-default><pre>x</pre></div>", ""),
        ("<pre data-lang='a`\nb'>x</pre>", ""),
    ],
)
def test_code_names_its_language(block, language):
    assert converted(block) == f"```{language}\nx\n```"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<pre>```\n# x</pre>", "````\n```\n# x\n````"),
        (
            "<pre><code class=language-mjs>a</code><code class=language-cjs>b</code></pre>",
            "```mjs\na\n```\n\n```cjs\nb\n```",
        ),
        ("<h2 id=a><a href=#a>Use</a><a href=#a>¶</a><button>Copy link</button></h2>", "## Use"),
        ("<h3><button aria-expanded=false>Why?</button></h3><p hidden>So.", "### Why?\n\nSo."),
        ("<div role=heading aria-level=3>Use</div>", "### Use"),
        ("<p>See <a href='../x#y' title=t>it</a>.", "See [it](https://docs.example/x#y)."),
        ("<p>See <a href='javascript:go()'>it</a>.", "See it."),
        ("<p>Call <code>a.<a href=b>b</a>(<var>c</var>)</code>.", "Call `a.b(c)`."),
        ("<p>A <code><a href=/b>B</a></code>.", "A [`B`](https://docs.example/b)."),
        ("<a href=/b><h2>Card</h2><p>Text</p></a>", "## [Card](https://docs.example/b)\n\nText"),
        ("<p>2<sup>31</sup> x<sub>i+1</sub> 1<sup>st</sup>", "2^31 x_(i+1) 1st"),
        (
            "<dl><dt class=sig>f(<em>x</em>)<dd><p>Does.<pre>f(1)</pre></dl>",
            "- `f(x)`\n\n  Does.\n\n  ```\n  f(1)\n  ```",
        ),
        ("<div class='admonition warning'><p>Hot.</div>", "> **Warning**\n>\n> Hot."),
        (
            "<aside class='admonition tip'><p class=admonition-title>Try<p>This.</aside>",
            "> **Try**\n>\n> This.",
        ),
        ("<p>a</p><blockquote>b</blockquote><blockquote>c</blockquote>", "a\n\n> b\n\n> c"),
        (
            "<pre><div class=language-id>ts</div><div><code><div>a</div></code><a>Try</a></div>",
            "```ts\na\n```",
        ),
        ("<ul><li><input type=checkbox checked disabled>Done</ul>", "- [x] Done"),
        ("<details><summary>More</summary><p>Inside.</details>", "**More**\n\nInside."),
        ("<p>a\x01b&#2;c&#xFFFF;</p></body></html><p>after", "abc\n\nafter"),
    ],
)
def test_structure(source, expected):
    assert converted(source) == expected


@pytest.mark.parametrize(
    ("formula", "tex"),
    [
        (
            "<span class=katex><span><math><mi>x</mi><annotation encoding=application/x-tex>"
            "\\alpha_1</annotation></math></span><span aria-hidden=true>α1</span></span>",
            "$\\alpha_1$",
        ),
        (
            "<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>",
            "$\\frac{1}{x^{2}}$",
        ),
        ("<script type=math/tex>a<b</script>", "$a<b$"),
        ("<img class=math alt='e^x' src=e.png>", "$e^x$"),
        ("<span class=math>\\(a_1\\)</span>", "\\(a_1\\)"),
    ],
)
def test_maths_is_tex_once(formula, tex):
    assert converted(f"<p>So {formula} holds.") == f"So {tex} holds."


def test_images_go_and_their_words_stay_where_needed():
    data = "data:image/png;base64," + "QUJD" * 100
    text = converted(
        f"<p>Text <img alt=icon src={data}> <a href={data}>here</a><svg><text>drawn</text></svg>"
        f"<figure><img alt='The request passes two proxies' src={data}></figure>"
        "<table><tr><th>Name<th>Works<tr><td>a<td><img alt=yes src=tick.png></table>"
    )
    assert text.startswith("Text here\n\n(Image: The request passes two proxies)\n")
    assert text.endswith("| a | yes |")


@pytest.mark.parametrize(
    "group",
    [
        "<div><ul role=tablist><li role=tab>pip<li role=tab>uv</ul></div><div>"
        "<div role=tabpanel><pre>a</pre></div><div role=tabpanel hidden><pre>b</pre></div></div>",
        "<div class=tabbed-labels><label>pip</label><label>uv</label></div><div>"
        "<div class=tabbed-block><pre>a</pre></div>"
        "<div class=tabbed-block><pre>b</pre></div></div>",
        "<div><div class=tabs><input type=radio><label>pip</label><input type=radio>"
        "<label>uv</label></div><div><div><pre>a</pre></div><div><pre>b</pre></div></div></div>",
        "<ul class='nav nav-tabs'><li>pip<li>uv</ul><div class=tab-pane><pre>a</pre></div>"
        "<div class=tab-pane style=display:none><pre>b</pre></div>",
    ],
)
def test_every_tab_is_kept_under_its_name(group):
    assert converted(group) == "**Tab: pip**\n\n```\na\n```\n\n**Tab: uv**\n\n```\nb\n```"


def test_tabs_that_are_not_in_the_page_are_named():
    row = "<div role=tablist><button role=tab>pip</button><button role=tab>uv</button></div>"
    assert "not all are in the page): pip, uv" in converted(f"{row}<div role=tabpanel>a</div>")


def test_a_table_is_a_full_grid():
    table = (
        "<table><tr><th>A<th>B<th>C<tr><td rowspan=2>a<td colspan=2><code>x|y</code>"
        "<tr><td><p>b<p>c<td><a href=/d>d</a></table>"
    )
    assert converted(table).split("\n") == [
        "| A | B | C |",
        "| --- | --- | --- |",
        "| a | `x\\|y` |  |",
        "| a | b<br>c | [d](https://docs.example/d) |",
    ]


def test_a_row_with_code_is_unfolded_and_the_others_stay_rows():
    text = converted(
        "<table><tr><th>Name<th>Use<tr><td>a<td>b<tr><td>c<td><pre>d\n  e</pre></table>"
    )
    assert "| a | b |\n\n**Name:** c\n\n**Use:**\n\n```\nd\n  e\n```" in text


def test_furniture_goes_from_a_page_with_no_landmark():
    links = "".join(f"<a href=/{n}>Elsewhere {n}</a> " for n in range(4))
    text = markdown(
        f"<header><a href=/><h1>Elsewhere</h1></a></header><div>{links}</div>"
        f"<div class=sideBar_x1>{links}</div><div class=has-sidebar><h1>Guide</h1>{PROSE}"
        f"<pre>x</pre><div id=breadcrumbs>{links}</div></div><div class=cookie-banner>Elsewhere"
        "</div><footer>© Elsewhere</footer>"
    )
    assert text.startswith("# Guide\n\nStep 0") and "Elsewhere" not in text


@pytest.mark.parametrize(
    "content",
    [
        "<section id=pagination><h2>Paging</h2><p>Kept.</section>",
        "<div id=the-sidebar><h2>The sidebar</h2><p>Kept.</div>",
        "<div class=sidebar><pre>Kept.</pre></div>",
        "<div class=sidebar><p>Kept.</div>",
        "<div id=share>share(): Kept.<a href=#share></a></div>",
        "<div class=rating><code>Kept.</code> int</div>",
        "<div class=toolbar>Kept.</div><pre>x</pre>",
        "<dl><dt>See also<dd><ul class=tag-list><li><a href=/a>Kept.</a></ul></dl>",
        "<table><tr><th>A<th>B<tr><td>a<td><div class=rating>Kept.</div></table>",
        "<div class='post tag-social'><p>Kept.</div>",
        "<blockquote class=social-embed>Kept.</blockquote>",
        f"<aside><p>{SENTENCE}. Kept.</aside>",
        "<aside class=footnote><a href=/x>Kept.</a></aside>",
        "<p>Open <span class=menu>Kept.</span> now.",
        "<p>Press <button>Kept.</button> now.",
        "<blockquote>Said<footer>Kept.</footer></blockquote>",
        "<h2>See also</h2><ul><li><a href=/a>Kept.</a>"
        "<li><a href=/b>b</a><li><a href=/c>c</a></ul>",
    ],
)
def test_content_that_looks_like_furniture_stays(content):
    assert "Kept." in converted(content)


def test_content_outside_the_landmark_is_recovered():
    text = markdown(f"<main><h1>Guide</h1></main><div><pre>code()</pre></div><div>{STORY}</div>")
    assert "code()" in text and "part 8" in text


def test_most_of_a_page_is_never_furniture():
    comments = STORY.replace("harbour", "comment")
    page = extract(f"<main>{STORY}<pre>x</pre></main><footer>{comments * 9}</footer>", URL)
    assert "comment" in page.document.markdown


def test_an_article_loses_its_trimmings_and_keeps_its_structure():
    teasers = "".join(f"<div><a href=/{n}>Another story, number {n}</a></div>" for n in range(6))
    page = extract(
        f"<div class=a><div>Weather: sunny</div></div><div class=b><h1>Harbour</h1>{STORY}"
        f"<h2>Next</h2><ul><li><a href=/plan>The plan</a></ul></div><div class=c>{teasers}</div>",
        URL,
    ).document
    assert page.method == "article"
    assert page.markdown.startswith("# Harbour\n")
    assert page.markdown.endswith("## Next\n\n- [The plan](https://docs.example/plan)\n")


@pytest.mark.parametrize(
    ("body", "is_shell"),
    [
        ("<div id=root></div>", True),
        ("<nav><a href=/>Home</a></nav><h1>Docs</h1><div>Search</div><div>Version 2</div>", True),
        (f"<p>{SENTENCE}.</p><p>Loading…</p>", True),
        (f"<p>{SENTENCE}.</p><div id=app></div>", True),
        (f"<p>{SENTENCE}.</p>", False),
        (f"<h1>Loading data</h1><p>{SENTENCE}.</p>", False),
        (f"{STORY * 2}<p>Loading comments…</p>", False),
        ("<p>This page has a new address, to which you will be redirected at once.", True),
        ("<pre>x = 1</pre>", False),
        ("<h1>Index</h1>" + "<li><a href=/a>One of the chapters</a>" * 30, False),
        ("<h1>Index</h1><h2>Loading…</h2>" + "<li><a href=/a>One of the chapters</a>" * 30, True),
    ],
)
def test_a_script_shell_is_told_from_a_short_page(body, is_shell):
    assert extract(f"{body}<script src=a.js></script>", URL).is_shell == is_shell


def test_a_page_about_logins_or_challenges_is_no_wall():
    form = "<form><input type=password></form>"
    assert not extract(html(STORY * 2 + form, "Sign in"), "https://a.example/login").wall
    assert not extract(html(STORY * 2, "Just a moment"), URL).wall
    assert not extract(f"<header>{form}</header>{PROSE}", URL).wall


@pytest.mark.parametrize(
    ("fragment", "line"),
    [
        ("a", "## First"),
        ("b", "## Second"),
        ("c", "- `f()`"),
        ("%C3%A9", "Accent"),
        ("e", "| 1 | 2 |"),
    ],
)
def test_the_fragment_is_followed_to_its_line(fragment, line):
    body = (
        "<section id=a><h2>First</h2></section><a name=b></a><h2>Second</h2>"
        "<dl><dt class=sig>f()<a id=c href=#c>¶</a><dd>Does.</dl><p id=é>Accent"
        "<table><tr><th>A<th>B<tr id=e><td>1<td>2</table>"
    )
    sheet = lay_out("head\n", extract(html(body), f"{URL}#{fragment}").document, "")
    assert sheet.text.split("\n")[sheet.fragment_line - 1] == line
    assert MARK not in sheet.text


def test_deep_nesting_is_read_or_refused_but_never_cut():
    assert converted("<div>" * 300 + "deep") == "deep"
    for depth in (1500, 5000):
        with pytest.raises(GiveUp, match="nested too deeply"):
            markdown(html("<div>" * depth + "deep"))


def test_a_flood_of_tags_is_refused_before_it_is_parsed():
    with pytest.raises(GiveUp, match="over 1,500,000 tags"):
        markdown("<p>a</p>" * 800_000)


TAGS = "p div ul li dl dt dd table tr td th pre code a h2 b sup blockquote span section details"
PIECES = [f"<{closing}{tag}>" for tag in TAGS.split() for closing in ("", "/")]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*PIECES, "<td rowspan=2>", "<a href=/x>", *[None] * 15]), max_size=30)
)
def test_no_word_is_lost_however_broken_the_markup(pieces):
    body = "".join(piece or f" word{n}x " for n, piece in enumerate(pieces))
    text = markdown(f"<main><h1>T</h1>{body}")
    assert [n for n, piece in enumerate(pieces) if not piece and f"word{n}x" not in text] == []


def test_the_whole_page_keeps_its_menus_and_comments():
    body = f"<nav><a href=/>Home</a></nav><main>{STORY}<div id=comments>Nice</div></main><footer>Us"
    page = extract(body, URL, whole=True).document
    assert page.markdown.startswith("[Home]") and page.markdown.endswith("Nice\n\nUs\n")
    assert (page.method, page.notes) == ("verbatim", ())
