"""HTML to markdown that loses nothing a programmer needs."""

from gatekeeper.web.extract.page import Page, extract

__all__ = ["Page", "extract"]
