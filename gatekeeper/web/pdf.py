"""The text of a PDF, page by page."""

from __future__ import annotations

import re

import pypdfium2  # type: ignore[import-untyped]

from gatekeeper.web.types import Document, GiveUp

# A line of the PDF must not pass for a page marker, nor open a fence that hides the next one.
_MARKUP = re.compile(r"^( *)(#{1,6}(?: |$)|```|~~~|[-=]+ *$)", re.MULTILINE)


def read_pdf(content: bytes) -> Document:
    """Each page stands under a heading, `## Page N`. Raises `GiveUp` if no page has text."""
    try:
        with pypdfium2.PdfDocument(content) as pdf:
            title = pdf.get_metadata_value("Title")
            pages = [_page_text(page) for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise GiveUp("unreadable", str(error)) from error
    if not any(pages):
        raise GiveUp("empty_page", "the PDF holds only pictures")
    markdown = "\n".join(
        f"## Page {number}\n\n{text or '(no text on this page)'}\n"
        for number, text in enumerate(pages, 1)
    )
    blank = pages.count("")
    notes = (f"{blank} of {len(pages)} pages have no text; they may be scans.",) if blank else ()
    return Document(title, markdown, "pdf", notes)


def _page_text(page: pypdfium2.PdfPage) -> str:
    text: str = page.get_textpage().get_text_bounded()
    page.close()
    # PDFium puts these two characters where a word was hyphenated at the end of a line.
    text = text.replace("\r\n", "\n").replace("\x02", "-").replace("\ufffe", "-")
    return _MARKUP.sub(r"\1\\\2", text).strip()
