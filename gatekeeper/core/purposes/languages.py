"""How an order looks in each language. Whatever is not described here is doubted."""

from __future__ import annotations

import re
from typing import NamedTuple


def _words(listed: str) -> str:
    """A regex for any of these words. An underscore stands for a space."""
    longest_first = sorted(listed.split(), key=len, reverse=True)
    return r"\b(?:" + "|".join(longest_first).replace("_", " ") + r")\b"


def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


class OpeningForm(NamedTuple):
    """In such a language the verb of an order opens its clause."""

    openers: re.Pattern[str]  # what may stand before the verb
    joints: re.Pattern[str]  # between clauses; the group `and` if the second may borrow a subject
    verbs: re.Pattern[str]  # that open another order, to which one can be joined with `and`
    not_an_order: re.Pattern[str]  # opens a question or a condition
    governing: re.Pattern[str]  # earlier in the sentence, it may reach over a joint
    as_a_noun: re.Pattern[str]  # the clause, if its first word is no verb after all
    in_a_list: re.Pattern[str]  # the clause after a comma, if its first word is one of several


class ClosingForm(NamedTuple):
    """In such a language the verb of an order closes its sentence."""

    script: re.Pattern[str]  # tells that a sentence is in this language
    request: re.Pattern[str]  # how a sentence ends that asks for something
    tail: re.Pattern[str]  # from the end of the selecting words to the end of their clause
    not_an_order: re.Pattern[str]


_POLITE = _words(
    "please pls plz kindly ok okay alright right yes yeah yep sure great good cool perfect thanks"
    " thank_you hi hey hello claude now then next first finally also just so and but quickly"
    " immediately go_ahead_and go_ahead go_and go let's lets i_want_you_to i_need_you_to"
    " i'd_like_you_to i_would_like_you_to task todo urgent"
)
_NEGATION = (
    _words("not no never cannot dont without except nor avoid stop skip hold_off") + r"|n't\b"
)
_SUBORDINATE = _words(
    "that which who because since as if when once where why how what whether about saying asking"
    " explaining noting titled called named so with"
)
_FINITE = _words(
    "is are was were isn't aren't wasn't has have had hasn't will won't would should must can can't"
    " could does doesn't did didn't fails broke keeps seems looks went took takes got crashes"
    " succeeded worked works happened happens needs shows says caused"
)
_NOUN_HEADS = _words(
    "of failed fail failure failures broken error errors conflict conflicts script scripts log logs"
    " policy status history process step steps button pipeline job jobs time times queue key keys"
    " command commands docs documentation flow workflow request requests rate window freeze"
    " comments feedback notes plan checklist guide nothing none no not neither nicht kein pas"
)

ENGLISH = OpeningForm(
    openers=_compiled(rf"(?:[\s,:!*•-]|\d{{1,2}}[.)]|{_POLITE}|^/(?=[\w-]+(?:\s|$)))*"),
    joints=_compiled(r"[,;]\s|\s[-–—]+\s|—|\b(?:then|but)\b|(?P<and>\band\b|&)"),
    verbs=_compiled(
        _words(
            "add apply approve build bump change check clean close comment commit compile confirm"
            " create delete deploy edit fetch find finish fix format get implement install lint"
            " look make merge move open prepare publish pull push read rebase rebuild refactor"
            " release remove rename reply rerun resolve restart retry revert review run scale"
            " send set squash tag take test update upgrade use verify write"
        )
    ),
    not_an_order=_compiled(
        _words(
            "why what when where which who whom whose how is are was were am did does do_you do_we"
            " do_i has have can could should would will shall may might if unless once after before"
            " until whenever suppose imagine assuming in_case maybe perhaps usually normally"
        )
    ),
    governing=_compiled(
        _NEGATION
        + "|"
        + _words("how why whether what who when if unless that which can could should would will")
        + r"|'ll\b|\bto (?:\w+|\w+, \w+),? $|\b(?:i|we|they|you) \w+$"
    ),
    as_a_noun=_compiled(
        rf"\w+(?:[/_:(]|[.-]\w)|\w{{3,}}(?:ing|ed)\b|\w+(?: (?:out|back|up))? {_NOUN_HEADS}"
        rf"|(?:(?!{_SUBORDINATE}).)*?(?:{_FINITE}|\bfailed\W*$)"
    ),
    in_a_list=_compiled(r"\w+(?:,| and\b| or\b)"),
)

_TE_FORM = (
    r"(?:て|[んい]で)(?:おいて|みて)?(?:ください|下さい|くれ|ほしい|欲しい|ちょうだい)?(?:です)?"
)
_PLEASE = r"(?:お願い(?:します|いたします|致します)?|おねがい(?:します)?|頼む|頼みます|よろしく)"
_REQUEST = rf"(?:{_TE_FORM}|{_PLEASE}|しろ|せよ|しなさい)[ねよ]?"

JAPANESE = ClosingForm(
    script=_compiled(r"[\u3040-\u30ff\u3400-\u9fff]"),
    request=_compiled(rf"{_REQUEST}\W*$"),
    tail=_compiled(
        rf"\s*(?:処理|作業)?[をも]?\s*(?:実行|実施)?(?:(?:[しっ]|行っ|やっ|)(?:{_REQUEST}|し(?=[、,]))|)"
        r"\s*(?:[、,]|\W*$)"
    ),
    not_an_order=_compiled(r"(?:ない|なく|ず)[でてに]\W*(?:\w{0,6})\W*$|(?:たら|れば|なら|場合)"),
)

# In any language:
# From here to the end of the clause, a value is one that the user rules out.
RULED_OUT = _compiled(
    rf"(?:{_NEGATION}|{_words('instead_of rather_than leave leaving excluding other_than')})[^,;]*"
    r"|[^、,]*(?:ではなく|じゃなく|以外|しないで|せずに?|を除い?[てく]|は不要)"
)
# What follows is somebody else's words.
REPORTED = _compiled(
    _words("says said wrote writes asks asked told suggests suggested according_to quote")
    + r"(?![^.!?\n]*\bso\b)"
)
# The sentences after this one are the material that it speaks of.
HANDLING = _compiled(
    _words(
        "summari[sz]e translate proofread rewrite rephrase reword classify following below pasted"
    )
    + r"|\b(?:explain|read|analy[sz]e) this\b|\bhere(?:'s| is| are)\b|以下|次の文|翻訳|要約"
)
# The user takes back what they have just said.
TAKEN_BACK = _compiled(
    _words("never_?mind scratch_that just_kidding not_yet not_now hold_off on_second_thought")
    + r"|\b(?:actually|no|wait)\W+(?:no|wait|don't|do not|stop)\b|やっぱり?(?:やめ|なし)|やめ[てと]"
)
