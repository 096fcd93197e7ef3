"""Code laid out as rows, in the markup of several source viewers and editors; and code in a PDF."""

import pytest
from web.pages import data, document, text
from web.sites import pdf

from gatekeeper.web.lines import lay_out
from gatekeeper.web.pdf import read_pdf
from gatekeeper.web.types import Document

LINES = [
    "# retry",
    "def retry(call):",
    "",
    "    if call():",
    "        return [",
    "            1",
    "]",
]
SOURCE = "\n".join(LINES)


def rows(template, lines=LINES, first=1, space=" "):
    return "".join(
        template.format(n=n, line=line.replace(" ", space)) for n, line in enumerate(lines, first)
    )


NUMBERS = rows("<div data-line-number={n} class='react-line-number react-code-text'>{n}</div>")
REACT_ROW = (
    "<div class='react-code-text react-code-line-contents'><div>"
    "<div id=LC{n} class=react-file-line data-line-number={n}>{line}\n</div></div></div>"
)
VIEWS = {
    "rows beside a column": f"<div><div>{NUMBERS}</div><div>{rows(REACT_ROW)}</div></div>",
    "rows over a field": f"<textarea readonly>{SOURCE}</textarea>"
    f"<div>{rows(REACT_ROW, LINES[:4])}</div>",
    "rows and data": f"<div>{rows(REACT_ROW, LINES[:4])}</div>"
    + data({"blob": {"rawLines": LINES}}),
    "chunks": f"<div><div>{rows(REACT_ROW, LINES[:4])}</div>"
    f"<div>{rows(REACT_ROW, LINES[4:], 5)}</div></div>",
    "numbers beside a listing": "<div class=file-content><div class=line-numbers>"
    + rows("<a id=L{n} href=#L{n}>{n}</a>\n")
    + "</div><div class=blob-content><pre class='code highlight'><code>"
    + rows("<span id=LC{n} class=line>{line}</span>\n")
    + "</code></pre></div></div>",
    "two cells": "<table class=blob><tr><td class=linenumbers><pre>"
    + rows("<a id=n{n} href=#n{n}>{n}</a>\n")
    + f"</pre></td><td class=lines><pre><code>{SOURCE}</code></pre></table>",
    "three cells": "<table><tbody>"
    + rows(
        "<tr>\n<td id=L{n} class=lines-num><span data-line-number={n}></span></td>\n"
        "<td class=lines-escape></td><td class='lines-code chroma'><code>{line}\n</code></td></tr>"
    )
    + "</tbody></table>",
    "drawn numbers": "<table class=FileContents>"
    + rows(
        "<tr class=FileContents-line><td class=FileContents-lineNum data-line-number={n}>"
        "<td class=FileContents-lineContents><span>{line}</span>"
    )
    + "</table>",
    "unnamed table": "<table>" + rows("<tr><th><a href=#L{n}>{n}</a><td>{line}") + "</table>",
    "number then text": "<div class=page_body>"
    + rows(
        "<div class=pre><a id=l{n} href=#l{n} class=linenr>{n}</a>{line}</div>\n", space="&nbsp;"
    )
    + "</div>",
    "anchors and tooltips": "<div class=fragment>"
    + rows(
        "<div class=line><a name=l{n}></a><span class=lineno> {n}</span>&nbsp;<b>{line}</b></div>"
    )
    + "<div class=ttc><div>retry</div><div>Definition: line 2</div></div></div>",
    "editor": "<div class=monaco-editor><div class=view-lines>"
    + rows("<div class=view-line><span><span class=mtk1>{line}</span></span></div>", space="&nbsp;")
    + "</div></div>",
    "a listing a line": "<div class=CodeMirror-code>"
    + rows(
        "<div><div class=CodeMirror-gutter-wrapper><div>{n}</div></div>"
        "<pre class=CodeMirror-line><span>{line}</span></pre></div>"
    )
    + "</div>",
    "list": "<div class=source><ol>"
    + rows("<li class=li1><div class=de1>{line}</div>", space="&nbsp;")
    + "</ol></div>",
    "utility classes": "<div class='font-mono text-sm'>"
    + rows(
        "<div class=flex><span class='w-8 select-none'>{n}</span>"
        "<span class=whitespace-pre>{line}</span></div>"
    )
    + "</div>",
    "spans": "<div class=viewer>" + rows("<span class=code-line>{line}</span>\n") + "</div>",
    "style sheet": "<style>.r{white-space:pre;font-family:monospace}</style><div>"
    + rows("<div class=r>{line}</div>")
    + "</div>",
    "highlighter": "<div class='syntaxhighlighter'><table><tr><td class=gutter>"
    + rows("<div class='line number{n}'>{n}</div>")
    + "<td class=code><div class=container>"
    + rows("<div class='line number{n}'><code>{line}</code></div>", space="&nbsp;")
    + "</div></table></div>",
}


def sheet(view, fragment):
    page = document(f"<main><h1>retry.py</h1>{view}</main>", f"https://a.example/f#{fragment}")
    return lay_out("head\n", page, fragment)


@pytest.mark.parametrize("name", VIEWS)
def test_rows_become_one_fence_and_a_range_leads_to_its_line(name):
    saved = sheet(VIEWS[name], "L4-L6")
    assert saved.text == f"head\n# retry.py\n\n```\n{SOURCE}\n```\n"
    assert saved.text.split("\n")[saved.fragment_line - 1] == LINES[3]


@pytest.mark.parametrize(
    ("view", "fragment"),
    [
        (VIEWS["two cells"], "n4"),
        (VIEWS["three cells"], "L4"),
        (f"<div>{rows(REACT_ROW, first=101)}</div>", "L104C2-L105C1"),
        (f"<div>{rows(REACT_ROW, ['', *LINES])}</div>", "L5"),
        (f"<pre>\n\n{SOURCE}</pre>".replace("\n\n", "", 1), "L4-6"),
    ],
)
def test_lines_are_counted_as_the_page_counts_them(view, fragment):
    saved = sheet(view, fragment)
    assert saved.text.split("\n")[saved.fragment_line - 1] == LINES[3]


def test_a_line_past_the_end_is_not_found():
    assert sheet(VIEWS["spans"], "L99").fragment_line is None


def test_a_range_leads_into_a_plain_file():
    assert lay_out("head\n", Document("", SOURCE, "text"), "L4-L5").fragment_line == 5


def test_a_diff_keeps_its_signs():
    row = (
        "<tr><td class=blob-num data-line-number={0}><td class=blob-num><td class=blob-code>\n"
        "<button></button>\n<span class=blob-code-inner data-code-marker={1}>  {2}</span>\n</td>"
    )
    view = (
        "<table class=diff-table>"
        f"{row.format(3, '-', 'old()')}{row.format(4, '+', 'new()')}</table>"
    )
    assert "```diff\n-  old()\n+  new()\n```" in sheet(view, "").text


@pytest.mark.parametrize(
    "body",
    [
        "<table><tr><td>1<td>Ann<tr><td>2<td>Bob</table>",
        "<div class=time-line><div class=line>Founded</div><div class=line>Sold</div></div>",
        "<div class=highlight><div>\n    Open daily\n</div><div>\n    Free entry\n</div></div>",
        "<ul><li class=code-line data-line=3>One <a href=/a>link</a>"
        "<li class=code-line data-line=5>Two</ul>",
        "<p>Use <code><span class=pre>a</span> <span class=pre>b</span></code> now.",
    ],
)
def test_other_rows_are_not_code(body):
    assert "```" not in document(f"<main><h1>T</h1>{text(1)}{body}</main>").markdown


def test_code_in_a_pdf_keeps_its_indentation():
    drawn = "".join(
        f") Tj 1 0 0 1 {72 + 6 * line.find(line.strip())} {680 - 12 * n} Tm ({line.strip()}"
        for n, line in enumerate(LINES)
    )
    page = f"Call it like this:) Tj /F2 10 Tf ({drawn}) Tj /F1 12 Tf 0 -20 Td (That is all."
    expected = f"Call it like this:\n\n```\n{SOURCE}\n```\n\nThat is all."
    assert expected in read_pdf(pdf(page)).markdown
