"""Phrases that mean the same on many sites, in English and a few other languages."""

from __future__ import annotations

import re


def _any(*patterns: str, then: str = "") -> re.Pattern[str]:
    return re.compile(rf"\W{{0,9}}(?:{'|'.join(patterns)}){then}", re.IGNORECASE)


# The start of a button's label, when the button does something and holds nothing.
COMMAND = _any(
    r"cop(?:y|ied)|share|show|hide|load|view|see|read"
    r"|open|close|toggle|expand|collapse|sign|log ?in",
    r"subscribe|accept|reject|add to|buy|try|run|edit|ask|search|like|reply|follow|save|print|play",
    r"download|(?:up|down)?vote|next|prev(?:ious)?|back|menu|more|on this page|table of contents",
    r"authori[sz]e|cancel|clear|submit|sort|filter|select|switch|skip|scroll|get|start|report",
    then=r"(?![a-z]|\s*/)",
)
REVEALING = _any(r"show|hide|view|see|read|open|toggle|expand|collapse|more|load|get|select")
ACCEPTED = _any(
    r"accepted(?: answer| solution)?|best answer|solution|marked as (?:the )?answer", then=r"\W*"
)
MORE_REPLIES = _any(
    r"(?:(?:show|load|view|see) )?\d+ (?:more|hidden|remaining|previous|older) "
    r"(?:comments?|repl(?:y|ies)|answers?|items?|posts?)\b.{0,20}",
    r"(?:show|load|view) more (?:comments|replies|answers)\W*",
)
OUR_NEWSLETTER = re.compile(r"\b(?:our|my) (?:\w+ ){0,3}newsletters?", re.IGNORECASE)
ADVERTISEMENT = _any(
    r"advert(?:is(?:ement|ing))?s?|ad|sponsored(?: content| links?| by .{1,40})?|paid content",
    r"(?:advertisement\W*)?(?:(?:story|article"
    r"|content) continues|continue reading) (?:below|after).{0,30}",
    r"advertisement\W+scroll to continue.{0,20}|anzeige|werbung|publicit[ée]|publicidade?|広告",
    then=r"\W*",
)
SHARING = _any(
    r"share(?: (?:this|on|via|it)\b(?: \w+)?)?|like this|teilen(?: mit)?|partager|compartir",
    r"follow us(?: on \w+)?|back to top|leave a (?:reply|comment)|\d+ (?:comments?|shares)",
    then=r"\W*",
)
# A heading over teasers for other pages.
TEASERS = _any(
    r"(?:related|similar|recommended|popular|latest|recent|trending|top|other|more|featured)"
    r"(?: \w+)? (?:articles?|posts?|stories|news|reads?|coverage|content|videos|products|threads)",
    r"you (?:may|might|could|will)(?: also)? (?:like|enjoy|be interested in|love).{0,20}",
    r"more (?:from|on|in|like this|to read)\b.{0,40}"
    r"|recommended(?: for you| reading)?|trending(?: now)?",
    r"most (?:read|popular|viewed)|(?:what to )?read next"
    r"|up next|don['’]t miss|editors?['’]?s? picks?",
    r"(?:customers|people|readers) also .{0,30}|recently viewed.{0,20}|keep reading",
    r"(?:ähnliche|weitere|verwandte|neueste) (?:artikel|beiträge|themen|meldungen)|mehr zum thema",
    r"das könnte (?:sie|dich) auch interessieren|auch interessant|meistgelesen",
    r"articles? (?:similaires|liés|récents)|sur le même (?:sujet|thème)|te puede interesar",
    r"(?:artículos|noticias|entradas) relacionad[oa]s|関連記事|相关(?:文章|阅读)",
    then=r"\W*",
)
# The label of a line that points to another article.
POINTER = _any(
    r"related(?: \w+)?|read (?:more|also|next)|also (?:read|see)|see (?:also|more)|more|watch",
    r"recommended|must read|previous(?: \w+)?|next(?: \w+)?"
    r"|lesen sie auch|mehr dazu|(?:à )?lire aussi",
    r"lee también|leia também|leggi anche",
    then=r"\s*(?:[:|»>–—-]+|$)",
)
INVITATION = re.compile(
    r"newsletter|subscri(?:be|ption)|your inbox|mailing list|sign up (?:for|to|here|now|today)"
    r"|follow (?:us|me)|donat(?:e|ion)"
    r"|become a (?:member|supporter|patron)|download (?:our|the) app"
    r"|follow .{0,40} on (?:twitter|x|instagram|facebook|linkedin|google news)\b"
    r"|abonn(?:ieren|ez)|folgen sie uns|suscr[ií]b",
    re.IGNORECASE,
)
# The start of a sentence that asks something of the reader.
APPEAL = _any(
    r"sign up|subscribe|get (?:our|the|more|all|daily|weekly|breaking)"
    r"|join|follow|click here|never miss",
    r"stay (?:up|in|informed|connected)|want (?:more|to)"
    r"|(?:enjoy(?:ed|ing)?|liked?|love) (?:this|what)",
    r"(?:did you|if you) (?:enjoy|like)d?|support (?:us|our)"
    r"|donate|become a|download|don['’]t miss",
    r"for more|newsletter|abonnieren|abonnez|melden sie|jetzt|folgen sie|suscr[ií]bete|inscrivez",
    then=r"\b",
)
BIOGRAPHY = _any(
    r"about (?:the )?(?:authors?|writer|me)|written by|über (?:den|die) autor(?:in)?",
    r"à propos de l['’]auteur|sobre el autor",
    then=r"\W*",
)
CONTACT = _any(
    r"(?:(?:press|media|investor|news)(?: relations)? )?(?:contacts?"
    r"|[ei]nquiries)(?: us| information)?",
    r"for (?:more|further) information.{0,20}|get in touch"
    r"|(?:presse|medien)?kontakt|ansprechpartner\w*",
    r"contacts? presse|contacto",
    then=r"\W*",
)
CONTACT_DETAIL = re.compile(
    r"\w@[\w-]{1,60}\.\w|\b(?:tel(?:e[fp]h?one?)?|phone|fax)\b\W{0,4}\d|\+\d[\d ()/-]{8}",
    re.IGNORECASE,
)
