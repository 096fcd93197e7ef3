"""Works out the folders of the machine on which a transcript was recorded."""

from __future__ import annotations

import os
import re

from gatekeeper.core.events import CallProposed
from gatekeeper.host import TimedEvent
from gatekeeper.workspace import OtherMachine

_HOME = re.compile(r"/(?:Users/(?!Shared\b)[^/]+|(?:var/)?home/[^/]+|root)(?=/|$)")
# Of a project that lies elsewhere, only the path of a hidden folder or ~/Library tells the home.
_NAMED_HOME = re.compile(r"(?<![\w/:.])(/(?:Users|home)/[\w.-]+|/root)/(?:\.\w|Library/)")
_MAC_TEMPORARY = re.compile(r"/var/folders/[\w+-]+/[\w+-]+/T(?![\w.-])")
_MOST_TEMPORARY = 4


def learn(known: OtherMachine | None, timed: TimedEvent) -> OtherMachine | None:
    """What is known after this event. None if the project is on this machine."""
    if known is None:
        if not timed.project or os.path.isdir(timed.project):
            return None
        home = _HOME.match(timed.project)
        known = OtherMachine(home[0] if home else None)
    if not isinstance(event := timed.event, CallProposed):
        return known
    for text in (each for each in event.call.args.values() if isinstance(each, str)):
        if known.home is None and (named := _NAMED_HOME.search(text)):
            known = known._replace(home=named[1])
        found = dict.fromkeys((*known.temporary, *_MAC_TEMPORARY.findall(text)))
        known = known._replace(temporary=tuple(found)[:_MOST_TEMPORARY])
    return known
