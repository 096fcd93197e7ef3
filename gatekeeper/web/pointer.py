"""What the model gets in place of the page: the file's path, its size and an outline."""

from __future__ import annotations

from gatekeeper.core.acts import PathRoots
from gatekeeper.core.approvals.wording import short_path
from gatekeeper.web.types import Heading, SavedPage

LIMIT = 1_500 - len("gatekeeper reroute [web-markdown]: ")
MOST_HEADINGS = 300  # more than any pointer has room for
_HEADING_WIDTH = 60
_READ_WHOLE = 80_000  # bytes that Read can be expected to return in one go


def pointer(page: SavedPage, tool: str) -> str:
    """At most `LIMIT` characters. Text from the page never starts a line."""
    lines = [
        "The page was fetched and saved. Read or grep this file"
        + ("." if page.notes else "; do not fetch it again."),
        page.path,
        f"lines: {page.lines}",
        f"size: {describe_size(page.size)}"
        + (" (grep it, or Read with offset and limit)" if page.size > _READ_WHOLE else ""),
    ]
    if page.fragment:
        place = f"starts at line {page.fragment_line}" if page.fragment_line else "was not found"
        lines.append(f"fragment: #{page.fragment} {place}")
    if page.summary_path:
        lines.append(f"{tool}'s own result, should the page have expired: {page.summary_path}")
    lines += [f"note: {note}" for note in page.notes]
    lines.append('If you cannot read files, fetch again with a prompt that starts "summary:".')
    text = "\n".join(lines)
    return _clipped(text + _outline(page, LIMIT - _length(text)))


def notice(page: SavedPage, place: PathRoots) -> str:
    """The host shows a pointer as an error, so the person is told that all went well."""
    path = short_path(page.path, place)
    return f"saved the page ({describe_size(page.size)}) for the agent to read: {path}"


def describe_size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(1, round(size / 1e3))} KB"


def thinned(headings: list[Heading], most: int = MOST_HEADINGS) -> list[Heading]:
    """At most `most` headings: whole levels from the top, then an even spread of the next level."""
    chosen: list[Heading] = []
    for level in sorted({heading.level for heading in headings}):
        peers = [heading for heading in headings if heading.level == level]
        room = most - len(chosen)
        if len(peers) > room:
            return sorted(chosen + [peers[n * len(peers) // room] for n in range(room)])
        chosen += peers
    return sorted(chosen)


def _outline(page: SavedPage, room: int) -> str:
    for count in range(min(len(page.outline), room // 7), 0, -1):
        share = "" if count == page.headings else f", {count} of {page.headings}"
        text = f"\noutline (line, heading{share}):" + "".join(
            f"\n{line} {'#' * level} {_shortened(title)}"
            for line, level, title in thinned(page.outline, count)
        )
        if _length(text) <= room:
            return text
    return ""


def _shortened(title: str) -> str:
    return title if len(title) <= _HEADING_WIDTH else title[: _HEADING_WIDTH - 1] + "…"


def _length(text: str) -> int:
    """As hosts count, in UTF-16: an emoji is two characters."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _clipped(text: str) -> str:
    """With a very long path, even the advice after it has to go."""
    while _length(text) > LIMIT and text.count("\n") > 2:
        text = text.rpartition("\n")[0]
    return text
