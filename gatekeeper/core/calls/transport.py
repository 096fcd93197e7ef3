"""Tells from an error's text that a request may have been carried out though no answer came."""

from __future__ import annotations

import re

from gatekeeper.core.lazy import lazy_regex

_STATUS = r"(?:408|499|502|504|52[0-47]|59[89])"
_SIGNS = (
    # Time ran out. A mention of an argument called `timeout` is no such thing.
    r"timed[ _-]?out|deadline[ _]?exceeded|(?-i:\b[A-Z]\w*(?:Timeout|TIMEOUT)|\bTimeout[A-Z])",
    r"(?<!invalid )(?<!unknown )(?<!missing )(?<!argument )(?<!parameter )(?<!option )(?<!field )"
    r"(?<!property )(?<!for )(?<![`\w./-])time-?out\b(?![`=\w-]|['\"]? ?(?::|is|was|must|should"
    r"|cannot|can't|needs|has|argument|parameter|option|field|property|value|setting)"
    r"(?! (?:reached|exceeded|expired|the |request|no )))(?!'|\"(?! ?[,}\]]|$))",
    r"time-?out (?:of [\w. ]{1,30} )?elaps|Client\.Timeout exceeded",
    # The connection broke, or the process behind it went.
    r"(?-i:\bEOF(?:Error|Exception| detected| occurred))|(?:Closed|Broken)ResourceError",
    r"(?:server|process|worker) (?:has |was )?(?:gone away|exited|crashed|died|killed)",
    r"communications? (?:link )?(?:failure|error)|(?:while|error) communicating",
    r"(?:failure when|failed|error) (?:receiving|reading) (?:data from|(?:the )?response)",
    r"(?:connection|socket|stream|transport|channel|session|pipe)\W?(?:was |is |has been |to \S+ "
    r"(?:was )?)?(?:\w+ly )?(?:closed|lost|reset|abort|dropped|terminated|broken|interrupted"
    r"|hang up|error(?!\W.*refused))(?! before the tool call ran)",
    r"(?:closed|lost|reset|dropped|aborted) (?:the )?(?:\w+ )?connection|other side closed",
    r"disconnect|broken ?pipe|unexpected(?:ly)?[ _](?:eof|end of (?:file|stream|json))|: EOF\b",
    r"ECONNRESET|ECONNABORTED|\bEPIPE\b|UND_ERR_(?!CONNECT)|ERR_(?:NETWORK|HTTP2|EMPTY_RESP|STREAM)",
    r"Incomplete ?Read|ProtocolError|ChunkedEncodingError|\b(?:Read|Write|Socket)Error\b",
    r"premature(?:ly)? (?:close|end)|empty reply|GOAWAY|RST_STREAM|(?:code =|14) Unavailable",
    # A client reports no more than that.
    r"fetch failed|failed to fetch\W*$|network ?(?:error|request failed)|error sending request",
    r"AbortError|(?:operation|request) (?:was )?aborted|context cancell?ed|TypeError: terminated",
    r"no (?:response|answer|reply)\b|(?:did not|didn't|failed to) respond",
    # A gateway lost the server behind it.
    r"bad[ _]?gateway|gateway[ _]?time|upstream (?:connect|request|prematurely)",
    rf"(?:^\W*|(?:HTTP\S*|status|code|error|returned|responded|received|got|failed|with)\W{{0,4}}"
    rf"){_STATUS}\b(?![.,]?\d)|\({_STATUS}\)",
    r"may have (?:run|happened)|outcome is unknown|not known whether",
)
_NO_ANSWER = lazy_regex("|".join(_SIGNS), re.IGNORECASE | re.MULTILINE)
_LONGEST = 20_000  # characters read at each end of an error


def leaves_doubt(error: str) -> bool:
    is_long = len(error) > 2 * _LONGEST
    ends = (error[:_LONGEST], error[-_LONGEST:]) if is_long else (error,)
    return any(_NO_ANSWER.search(text) for text in ends)
