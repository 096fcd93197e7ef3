"""The saved file's lines, its name, its pruning, and the pointer to it."""

import os
import re
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from web.sites import guide, saved_path

from gatekeeper.web import store
from gatekeeper.web.credentials import credentials_in, redacted
from gatekeeper.web.lines import LONGEST_PROSE, lay_out, markdown_title, one_line
from gatekeeper.web.pointer import pointer, thinned
from gatekeeper.web.types import Document, Heading, Job, SavedPage

quick = settings(max_examples=30, derandomize=True, deadline=None)


def sheet_of(markdown, fragment=""):
    return lay_out("head\n", Document("", markdown, "markdown"), fragment)


def save(folder, title, url):
    head = store.header(title, url, url, store.page_id(url), datetime.now(UTC))
    return store.write(Job(url, str(folder)), title, store.page_id(url), f"{head}{url}\n".encode())


@pytest.mark.parametrize(
    "unit", ["A sentence with [a link](http://a.example/) ends. ", "word ", "長い文です。", "x"]
)
def test_a_long_line_is_broken_and_loses_nothing(unit):
    text = sheet_of(f"- {unit * 9000}").text
    assert max(map(len, text.split("\n"))) <= LONGEST_PROSE
    assert "".join(text.split()) == "head-" + "".join(unit.split()) * 9000
    assert text.count("[a link]") == unit.count("[a link]") * 9000


def test_code_and_table_rows_stay_whole():
    source = f"```\n{'x ' * 9000}\n```\n| {'cell ' * 900} |\n"
    assert sheet_of(source).text == f"head\n{source}"


def test_image_data_goes_from_markdown_too():
    assert "QUJD" not in sheet_of(f"![a](data:image/png;base64,{'QUJD' * 99})").text


def test_the_outline_has_headings_and_no_comments():
    source = (
        "---\ntitle: 'Guide'\n# comment\n---\n# One [link](http://a.example)\n\n"
        "- ````sh\n  # comment\n  ```\n  ````\n\n    # comment\n\nTwo\n---\n\x0c\u2028\n### `Three`"
    )
    assert sheet_of(source).headings == [(6, 1, "One link"), (15, 2, "Two"), (18, 3, "Three")]
    assert markdown_title(source) == "Guide"


@pytest.mark.parametrize(
    ("fragment", "line"), [("set-up", 2), ("set-up-1", 3), ("own", 4), ("no", None)]
)
def test_a_fragment_names_a_markdown_heading(fragment, line):
    assert sheet_of("# Set up\n## Set up\n## Last {#own}", fragment).fragment_line == line


@quick
@given(st.lists(st.tuples(st.integers(1, 6), st.text(max_size=90)), max_size=80), st.text())
def test_the_pointer_is_short_and_no_page_can_forge_its_lines(headings, fragment):
    outline = [
        Heading(n, level, one_line(text, 120)) for n, (level, text) in enumerate(headings * 9)
    ]
    page = SavedPage(
        *("/home/dev/page.md", "", "", "html", 7, 10**6, len(outline), thinned(outline)),
        fragment=one_line(fragment, 60),
    )
    text = pointer(page, "WebFetch")
    assert len(f"gatekeeper reroute [web-markdown]: {text}".encode("utf-16-le")) <= 2 * 1500
    lines = text.splitlines()
    assert lines[1:3] == ["/home/dev/page.md", "lines: 7"]
    assert all(re.match(r"\d+ #|size:|fragment:|If you|outline", line) for line in lines[3:])


def test_a_long_outline_keeps_its_top_levels_and_reaches_the_end():
    headings = [Heading(n, 3 if n % 100 else 2, "") for n in range(1000)]
    chosen = thinned(headings, 20)
    assert [h.line for h in chosen if h.level == 2] == list(range(0, 1000, 100))
    assert len(chosen) == 20 and chosen[-1].line > 900


@quick
@given(st.text() | st.sampled_from(["../../x", ".", "a\nlines: 1", "あ" * 300, "-rf $(x) *"]))
def test_a_title_is_only_ever_a_plain_name(title):
    stem = store.file_stem(title)
    assert re.fullmatch(r"[^-. ].*", stem) and len(stem.encode()) <= 120
    assert stem.isprintable() and not set(stem) & set("/\\$`'\"*?[]()")


@pytest.mark.parametrize("title", ["CLAUDE", "Claude.md", "AGENTS"])
def test_a_title_cannot_name_an_instruction_file(serve, run, make_call, title):
    site = serve({"/": guide(title=title)})
    saved = saved_path(run(make_call(site.url)).text)
    assert saved.name == f"{title.removesuffix('.md')} page.md"


def test_a_url_keeps_its_file_and_another_never_takes_it(tmp_path):
    folder = tmp_path / "pages/project"
    first, second = save(folder, "Guide", "http://a/1"), save(folder, "Guide", "http://a/2")
    assert (first.name, second.name) == ("Guide.md", "Guide 2.md")
    assert save(folder, "Renamed", "http://a/2") == second
    assert sorted(folder.iterdir()) == [second, first]
    assert first.stat().st_mode & 0o077 == 0


def test_a_page_saved_in_format_1_is_still_replaced_and_pruned(tmp_path):
    folder = tmp_path / "pages/project"
    folder.mkdir(parents=True)
    for name in ("kept", "stale"):
        lines = ['title: "A"', f"source: http://a/?q={name}", "found-at: http://b/"]
        lines += ["fetched: 2026-03-02T09:15:00Z", "saved-by: gatekeeper/1"]
        (folder / f"{name}.md").write_text("\n".join(["---", *lines, "---", "", "Text"]))
    os.utime(folder / "stale.md", (0, 0))
    assert [save(folder, "New", "http://a/?q=kept")] == [*folder.iterdir()] == [folder / "kept.md"]


@pytest.mark.parametrize(
    ("path", "shown", "is_credential"),
    [
        ("/a?X-Amz-Signature=s&X-Amz-Expires=60", "/a?X-Amz-Signature=*&X-Amz-Expires=*", True),
        ("/a?sv=1&sig=s", "/a?sv=*&sig=*", True),
        (f"/a?{'aB3' * 8}==", "/a?*", True),
        (f"/hooks/T01/{'xY7q' * 6}", "/hooks/T01/*", True),
        (f"/d/{'0' * 8}{'-0000' * 3}-{'0' * 12}/a.pdf", "/d/*/a.pdf", True),
        ("/#/done&access_token=t", "/#/done&access_token=*", True),
        ("/#!/guide?tab=2", "/#!/guide?tab=*", False),
        ("/search?q=keyboard&page=2", "/search?q=*&page=*", False),
        ("/3.11/library/xml.etree.elementtree.html", None, False),
        ("/API/Document/getElementsByTagNameNS", None, False),
        ("/cert/X509v3CertificateBuilder.html", None, False),
        ("/blog/2024-01-15-go-1-22-is-out/tokens", None, False),
        ("/wiki/%E4%BB%95%E6%A7%98%E6%9B%B8%E3%81%AE%E4%BE%8B", None, False),
    ],
)
def test_an_address_is_shown_without_its_secrets(path, shown, is_credential):
    site = "https://docs.example"
    assert redacted(site + path) == site + (shown or path).replace("*", "REDACTED")
    assert bool(credentials_in(site + path)) == is_credential


def test_an_address_is_shown_without_its_user():
    assert redacted("https://name:word@docs.example/@scope") == "https://docs.example/@scope"


def test_the_pointer_forbids_another_fetch_only_if_nothing_is_missing():
    page = SavedPage("/page.md", "", "", "html", 7, 100, 0, [])
    assert "do not fetch" in pointer(page, "WebFetch")
    assert "do not fetch" not in pointer(
        replace(page, notes=("Some text was left out.",)), "WebFetch"
    )


def test_a_reader_never_sees_a_file_half_replaced(tmp_path):
    path = save(tmp_path / "pages/project", "Old", "http://a/")
    with path.open() as reader:
        save(path.parent, "New", "http://a/")
        assert '"Old"' in reader.read() and '"New"' in path.read_text()


def test_old_and_surplus_pages_are_pruned_and_other_files_are_not(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "KEEP_FILES", 2)
    root = tmp_path / "pages"
    stale = save(root / "gone", "Stale", "http://a/")
    older, newer = (save(root / "here", name, f"http://a/{name}") for name in ("Older", "Newer"))
    mine = root / "here/notes.md"
    mine.write_text("my notes")
    for path, days in ((stale, 31), (mine, 99), (older, 2), (newer, 1)):
        os.utime(path, (time.time() - days * 86_400,) * 2)
    newest = save(root / "here", "Newest", "http://a/new")
    assert set(root.rglob("*")) == {root / "here", newest, newer, mine}


def test_each_working_directory_has_its_own_folder():
    folders = {store.folder_for("/h", cwd) for cwd in ("/a/設計", "/a/仕様", "/" + "x" * 400)}
    assert len(folders) == 3 and all(len(folder.name) < 200 for folder in folders)
