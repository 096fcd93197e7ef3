"""Markup whose meaning lies in a style, a role or the source's layout."""

import pytest
from web.sites import html

from gatekeeper.web.extract import extract


def converted(body):
    markdown = extract(html(body), "https://docs.example/").document.markdown
    return markdown.rpartition("without it.")[2].strip("\n")


@pytest.mark.parametrize(
    "block",
    [
        "<pre><span style=user-select:none>1</span>if a:\n"
        "<span style=user-select:none><a href=#2>2</a></span>  b(<span>1</span>)</pre>",
        "<pre><i aria-hidden=true>1</i>if a:\n<span class=select-none>2</span>  b(1)</pre>",
        "<pre><span style=display:block>if a:</span><span class=block>  b(1)</span></pre>",
        "<table><tr><td><pre class=lines>7</pre><td><pre>if a:\n  b(1)</pre></table>",
        "<div style=white-space:pre>if a:\n  b(1)</div>",
        "<div class=code>if a:\n  b(1)</div>",
        "<div class=literallayout><p>if a:<br>\n&nbsp;&nbsp;b(1)</p></div>",
        "<p><tt>if a:<br>&nbsp;&nbsp;b(1)</tt></p>",
    ],
)
def test_a_listing_is_what_a_reader_would_copy(block):
    assert converted(block) == "```\nif a:\n  b(1)\n```"


def test_lines_that_only_colour_marks_as_changed_are_named():
    lines = "<span class=line>a</span>\n<span class='line diff remove'>b</span>\n"
    text = converted(f"<pre><code>{lines}<span class='line diff add'>c</span></code></pre>")
    assert text == "```\na\nb\nc\n```\n\nLines marked as removed: 2. Lines marked as added: 3."


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<pre lang=python>x</pre>", "```python\nx\n```"),
        ("<pre lang=en>x</pre>", "```\nx\n```"),
        ("<pre class='lang:ruby decode:true'>x</pre>", "```ruby\nx\n```"),
        ("<p>Use\n# and\n``` here", "Use # and ``` here"),
        ("<ul><li><b>a</b>\n\n      (b)\n\n      <p>c</ul>", "- **a** (b)\n\n  c"),
        ("<blockquote>\n<p>a</p>\n<p>b</p>\n</blockquote>", "> a\n>\n> b"),
        ("<p>co&shy;operate <code>?&#8288;pre</code>", "cooperate `?pre`"),
        ("<p><em>f(char **<var>argv</var>)</em> <em>so</em>", "f(char **argv) *so*"),
        ("<p><span class=badge>inline</span><span class=badge>const</span>", "inline const"),
        ("<p>Json<span class=sep></span>Reader <span>a</span><span>b</span>", "Json Reader ab"),
        ("<p><strike>old</strike> new", "~~old~~ new"),
        ("<ul><li>a</li><ul><li>b</li></ul></ul>", "- a\n  - b"),
        ("<p class=warning>Hot.", "> **Warning**\n>\n> Hot."),
        ("<div class='hint hint-danger'>Hot.</div>", "> **Danger**\n>\n> Hot."),
        ("<p>So <img alt='$x^2$'><img alt='\\[ y \\]'>", "So $x^2$\n\n$$y$$"),
        ("<p>End.</p><hr>", "End."),
    ],
)
def test_meaning_survives(source, expected):
    assert converted(source) == expected


def test_a_line_break_before_a_link_still_parts_the_words():
    page = extract("Made by\n<a href=/a>us</a>.", "https://docs.example/")
    assert page.document.markdown.startswith("Made by [us]")


@pytest.mark.parametrize(
    "table",
    [
        "<table><thead><tr><td>A<td>B</thead><tr><td>1<td>2</table>",
        "<table><tr><th>A<th>B<tr><td colspan=2>&nbsp;<tr><td><div>1</div><td>2<br></table>",
        "<div role=table><div role=row><span role=columnheader>A</span>"
        "<span role=columnheader>B</span></div><div role=rowgroup><div role=row>"
        "<span role=cell>1</span><span role=cell>2</span></div></div></div>",
    ],
)
def test_a_table_has_its_header_and_no_spacers(table):
    assert converted(table) == "| A | B |\n| --- | --- |\n| 1 | 2 |"


def test_a_header_stays_a_row_when_all_others_are_unfolded():
    text = converted("<table><tr><th>In<th>Out<tr><td><pre>a</pre><td><pre>b</pre></table>")
    assert text.startswith("| In | Out |\n| --- | --- |\n\n**In:**\n\n```\na\n```")
