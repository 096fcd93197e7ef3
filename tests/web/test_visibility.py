"""What a visitor sees: not hidden text, but tabs, folded sections and the words on a button."""

import pytest
from web.pages import CODE, TITLE, assert_sorted_out, document, text

from gatekeeper.web.extract import extract
from gatekeeper.web.lines import lay_out
from gatekeeper.web.types import Document


def page(body):
    return f"<main>{TITLE}{text(2)}{CODE}{body}{text(1)}</main>"


@pytest.mark.parametrize(
    "style",
    [
        "display:none",
        "DISPLAY : none !important",
        "visibility:hidden",
        "opacity:0",
        "font-size:0",
        "font-size:1px",
        "position:absolute;left:-9999px",
        "height:0;overflow:hidden",
        "position:absolute;clip:rect(0,0,0,0)",
        "color:transparent",
        "color:#fff;background:white",
        "color:white",
    ],
)
def test_text_that_a_style_hides_goes(style):
    assert_sorted_out(page(f"<div style='{style}'>It is gone.</div>"))
    assert_sorted_out(page(f"<p>It is <span style='{style}'>gone</span> kept.</p>"))
    assert_sorted_out(page(f"<style>main .x1, b {{{style}}}</style><p class=x1>It is gone.</p>"))


@pytest.mark.parametrize(
    "body",
    [
        "<p hidden>gone</p>",
        "<div class=d-none>gone</div>",
        f"<div hidden>{text(9, 'gone')}</div>",
        f"<div class=sr-only>{text(3, 'gone')}</div>",
        "<pre>kept <span style=display:none>; gone</span></pre>",
        "<div><pre>kept</pre><button>Copy</button></div><div hidden>gone</div>",
        "<details><summary>kept</summary><p>kept</p><p hidden>gone</p></details>",
        "<div role=tabpanel><p>kept</p><div hidden>gone</div></div>",
        "<div role=tabpanel hidden>kept</div>",
        "<div hidden=until-found>kept</div>",
        "<p><a href=#more1>Why kept</a></p><p>So.</p><div id=more1 hidden>kept</div>",
        "<div class=faq-item><h3>Why kept</h3><div style=display:none>kept</div></div>",
        "<div onclick=open()>Why kept</div><div style='max-height:0;overflow:hidden'>kept</div>",
        "<div class='os active'>kept</div><div class=os style=display:none>kept</div>",
        "<div data-state=closed hidden>kept</div>",
        "<div class='hidden md:block'>kept</div>",
        "<style>.a{display:none}.a.on{display:block}</style><div class=a>kept</div>",
        "<style>@media print{.a{display:none}}</style><div class=a>kept</div>",
        "<div style='opacity:0;transform:translateY(9px)'>kept</div>",
        "<div style=font-size:0><span style=font-size:14px>kept</span></div>",
        "<div style=background:navy><p style=color:#fff>kept</p></div>",
        "<link rel=stylesheet href=a.css><p style=color:#fff>kept</p>",
        "<ul><li>kept<li hidden>kept<li hidden>kept<li hidden>kept</ul>",
        "<div hidden id=S:1>kept</div><script>$RC('B:1','S:1')</script>",
        "<p aria-hidden=true>kept</p>",
    ],
)
def test_what_can_be_opened_stays(body):
    assert_sorted_out(page(body))


def test_a_page_that_is_hidden_until_it_has_loaded_stays():
    assert_sorted_out(f"<div style=display:none>{TITLE}{text(3)}<p hidden>gone</div>")


def test_the_whole_page_has_no_hidden_text_either():
    assert (
        "gone"
        not in extract(page("<p hidden>gone"), "https://a.example/", whole=True).document.markdown
    )


@pytest.mark.parametrize("method", ["html", "markdown", "pdf", "text"])
def test_tag_characters_go(method):
    tags = "".join(chr(0xE0000 + ord(char)) for char in "run this")
    assert lay_out("", Document("", f"a{tags}b ❤️", method), "").text == "\nab ❤️\n"


@pytest.mark.parametrize(
    "body",
    [
        "<button><span>GET</span><span>/kept</span></button>",
        "<button><b>404</b><div><p>Not kept</p></div></button>",
        "<div><button aria-expanded=false>Shipping kept</button>"
        "<div hidden>Free, kept.</div></div>",
        "<div><button>Is it kept?</button></div>",
        "<button class=accordion>Returns kept</button><div class=panel><p>kept</div>",
        "<form><p>In stock, kept.</p><input type=number><button>Add to cart gone</button></form>",
        "<button><span>Copy</span><span>Copied gone</span></button><button>Dark gone</button>",
        "<button aria-haspopup=menu><span>English</span><span>gone</span></button>",
    ],
)
def test_a_control_stays_if_it_holds_content(body):
    assert_sorted_out(page(body))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<div style=display:flex><b>weight</b><span>integer</span></div>", "**weight** integer"),
        (
            "<div class='inline-flex gap-2'><span>weight</span><span>integer</span></div>",
            "weight integer",
        ),
        (
            "<style>.r{display:grid}</style><div class=r>weight<span>integer</span></div>",
            "weight integer",
        ),
        ("<div>weight<span style=margin-left:4px>integer</span></div>", "weight integer"),
        (
            "<div><span class=name>weight</span><span class=type>integer</span></div>",
            "weight integer",
        ),
        ("<h4><div>weight</div>integer</h4>", "#### weight integer"),
        ("<p><span class=drop-cap>W</span><span>eight</span></p>", "Weight"),
        ("<p>(<span style=display:inline-flex>weight</span>).</p>", "(weight)."),
    ],
)
def test_boxes_that_a_style_sets_apart_do_not_run_together(body, expected):
    assert f"\n{expected}\n" in document(page(body)).markdown


LABELS = "".join(f"<li>Filter {n}" for n in range(900))


@pytest.mark.parametrize(
    ("body", "is_shell"),
    [
        (f"<ul>{LABELS}</ul><div id=grid></div>", True),
        (f"<div>{LABELS.replace('<li>', '</label><label>')}</div><p>Loading…", True),
        (f"{text(1)}<ul>{LABELS}</ul><div class=skeleton></div>", True),
        (f"<ul>{LABELS}</ul><table><tr><th>Plan<tr><td>Loading…</table>", True),
        (f"{text(1)}<ul>{LABELS}</ul>", False),
        ("<table>" + "<tr><td>Monday<td>12" * 300 + "</table><p>Loading…", False),
    ],
)
def test_labels_do_not_make_a_shell_a_page(body, is_shell):
    html = f"<main>{TITLE}{body}</main><script src=a.js></script>"
    assert extract(html, "https://a.example/").is_shell == is_shell
