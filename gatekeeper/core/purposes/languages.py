"""How an order looks in each language. Whatever is not described here is doubted."""

from __future__ import annotations

import re
from functools import partial

from gatekeeper.core.lazy import lazy_regex


def _words(listed: str) -> str:
    """A regex for any of these words. An underscore stands for a space."""
    longest_first = sorted(listed.split(), key=len, reverse=True)
    return r"\b(?:" + "|".join(longest_first).replace("_", " ") + r")\b"


_compiled = partial(lazy_regex, flags=re.IGNORECASE)
_POLITE = _words(
    "please pls plz kindly ok okay alright right yes yeah yep sure great good cool perfect thanks"
    " thank_you hi hey hello claude now then next first finally also just so and but quickly"
    " immediately go_ahead_and go_ahead go_and go let's lets i_want_you_to i_need_you_to"
    " i'd_like_you_to i_would_like_you_to task todo urgent next_step action lgtm approved"
    " looks_good sounds_good nice awesome fine well oh actually again afterwards after_that"
    " sorry nope no(?=,) do_it when_you_can when_you_get_a_chance"
    " (?:two|three|(?:a_)?few|(?:a_)?couple(?:_of)?)_things"
)
_MEANS = r"\buse(?: (?!how\b)[\w./-]+){1,4}? to\b"  # as in "use the shop to refund it"
_NEGATION = (
    _words("not no never cannot dont without except nor avoid stop skip hold_off") + r"|n't\b"
)
_MODAL = "can could should would will shall (?-i:may) might must"
_AUXILIARY = "is are was were has have had does did"
_REPORTING = "says said wrote writes asks asked told suggests suggested according_to quote"
_FINITE = _words(
    rf"{_AUXILIARY} {_MODAL} {_REPORTING} \w+n't (?:is|was|has|does|did|wo)nt cant fails broke"
    " keeps seems looks went took takes got crashes works happens needs shows makes means gives"
    " throws threw returns hangs hung ran became"
)
_CONDITION = _words("if unless once when whenever after until in_case suppose imagine assuming")
_LATER = (
    _words(r"later tomorrow tonight next_week dry.run (?:mon|tues|wednes|thurs|fri|satur|sun)day")
    + r"|\bat \d+(?::\d\d| ?[ap]m)\b|\bin (?:an?|\d+) (?:min|hour|day|week)\w*"
)
_VERBS = _words(
    "add apply approve build bump change check clean close comment commit compile confirm create"
    " delete deploy edit fetch find finish fix format get implement install lint look make merge"
    " move open prepare publish pull push read rebase rebuild refactor release remove rename reply"
    " rerun resolve restart retry revert review run scale send set squash tag take test update"
    " upgrade use verify write tell show let watch monitor compare report list keep notify ping say"
)


class English:
    """The verb of an order opens its clause, and what it acts on follows."""

    # What may stand before the verb.
    openers = _compiled(rf"(?:[\s,:!*•@-]|\d{{1,2}}[.)]|{_POLITE}|{_MEANS}|^/(?=[\w-]+(?:\s|$)))*+")
    # Between clauses.
    joints = _compiled(r"[,;]\s|\s[-–—]+\s|—|\b(?:and|then|but)\b|&| (?=so\b)")
    # After the first kind a clause may borrow a subject; after the second it stands alone.
    continuing = _compiled(r"\b(?:and|then)\b|&")
    starting_anew = _compiled(r"[;—]|\b(?:but|just|so)\b")
    # That open another order, to which one can be joined with `and`.
    verbs = _compiled(_VERBS)
    # A clause that has one of these states something.
    finite = _compiled(_FINITE)
    # Before an order or right after it, it leaves open whether or when the order holds.
    hedging = _compiled(rf"(?:, |but |not |only ){{0,3}}(?:{_CONDITION}|{_LATER})")
    # Earlier in the sentence, it may reach over a comma or an `and`.
    governing = _compiled(
        rf"{_NEGATION}|{_words(f'{_MODAL} how why whether what who that which usually maybe')}"
        rf"|{_words('before normally perhaps let_me')}|'ll\b|\bto {_VERBS}|\bto \w+(?:, \w+)?,? $"
        r"|\b(?:i|we|they|you) \w+(?:, \w+)*$"
    )
    # The first word of an order. Most could also be nouns; the groups tell of the others.
    verb = _compiled(
        r"(?!\w{3,}(?:ing|ed)\b|add up\b|comment out\b)(?:(?:comment|reply|vote) (?:on|with)"
        r"|(?P<only_verb>add|create|remove|send|write|pay|give|put|\w+(?:i[sz]e|ify|scribe))"
        r"|(?P<adjective>open|correct|clean|clear|complete|empty|free)|[a-z]+)(?= |\W*$)"
    )
    # Each later word is of the first kind that fits: x never in an order, a adverb, d determiner,
    # h "that", c opens free text, o "to", p preposition, q number, n name, v participle, w any.
    word = _compiled(
        rf"(?:(?P<x>{_FINITE}|{_CONDITION}|{_LATER}|not|no|none|nothing|neither|never|or|vs|versus)"
        r"|(?P<a>up|down|out|back|off|over|too|here|there|now|again|first|only|just|asap|please|pls"
        r"|plz|thanks|thx|for me|right (?:now|away)|\w{4,}ly)"
        r"|(?P<d>(?:me )?an?|the|this|these|those|my|our|your|his|her|their|its|all|both|each|every"
        r"|any|some|another|half|latest|newest|\w+'s)|(?P<h>that)"
        r"|(?P<c>which|who|where|about|saying|asking|explaining|noting|titled|called|named|because"
        r"|since|like|except|without|with no|as (?:it|we|i|they|s?he))|(?P<o>to|into)"
        r"|(?P<p>(?:in|on|at|for|from|of|with|as|via|using|against|across|under|between|before"
        r"|by(?= \d)|(?:\w+ )?than)(?: that)?)"
        r"|(?P<q>#?\d+(?:\.\d+)?|one|two|three|four|five|six|seven|eight|nine|ten)"
        r"|(?P<n>it|them|him|everything|\0+|(?-i:[A-Z][a-z]+(?! [A-Z]))|[a-z]{2,3}(?= #?\d)"
        r"|[a-z:-]*+(?:[\d#@/_$=]|\.\w)\S*)"
        r"|(?P<v>\w{2,}(?:ed|ing)|stuck|broken|done|by)|(?P<w>\w[\w'-]*))(?![\w'/@-]|\.\w)"
    )
    # The kinds of an order's words, with the policy's own as t, or s in the plural. They start with
    # `!` after what is only a verb, and `?` after what may be an adjective, as in "open issues".
    shape = lazy_regex(
        r"(?:!|\?(?=[adh]|[nq]+(?![nqwst])|[wst]+q|$))?+a*"
        r"(?:$|(?:n?d|h)[^xch]*+|[wv]{0,2}s(?:[aopvnq][^xch]*+)?"  # "the …", "old rows …"
        r"|(?:[ntq]++s?|q[wv]?[wst]|(?<=!)[wnstq]{0,3}|w?(?=o))"  # names, "3 copies", "… to"
        r"(?:a|[op]d*+v?[dwnstq]*+)*+)(?:[ch].*)?"  # where to, and then why
    )


_TE_FORM = (
    r"(?:て|[んい]で|といて|ちゃって)(?:おいて|みて)?"
    r"(?:ください|下さい|(?:くれ|もらえ|いただけ|頂け)(?:ますか|ませんか|る|ない)"
    r"|くれ|ほしい|欲しい|ちょうだい|(?:もらい|いただき)たい)?(?:です)?"
)
_PLEASE = r"(?:お願い(?:します|いたします|致します|できますか)?|おねがい(?:します)?|頼む|頼みます)"
_PLEASE = rf"(?:(?:よろしく)?{_PLEASE}|よろしく)"
_REQUEST = rf"(?:{_TE_FORM}|{_PLEASE}|しろ|せよ|しなさい|しましょう)[ねよ]?"


class Japanese:
    """The verb of an order closes its sentence."""

    # Tells that a sentence is in this language.
    script = _compiled(r"[\u3040-\u30ff\u3400-\u9fff]")
    # How a sentence ends that asks for something.
    request = _compiled(rf"{_REQUEST}\W*$")
    # Between clauses.
    joints = _compiled(r"(?:[てし]|ので|から|けど|が)[、,]|ので|てから")
    # From the end of the selecting words to the end of their clause.
    tail = _compiled(
        rf"\s*(?:処理|作業)?[をも]?\s*(?:実行|実施)?(?:(?:[しっ]|行っ|やっ|)(?:{_REQUEST}|し(?=[、,]))|)"
        r"\s*(?:[、,]|\W*$)"
    )
    not_an_order = _compiled(
        r"(?:ない|なく|ず)[でてに]\W*(?:\w{0,6})\W*$|(?:たら|れば|なら|場合)|明日|来週|後で"
    )
    # Later in the sentence, it shows that the verb tells what happened.
    narrating = _compiled(
        r"[ただる](?:ので|のに|けど|が|から|ん)|ました|ません(?!か)|と[言い書]|いいか"
    )


# In any language:
# From here to the end of the clause, a value is one that the user rules out.
RULED_OUT = _compiled(
    rf"(?:{_NEGATION}|{_words('instead_of rather_than leave leaving excluding other_than')})[^,;]*"
    r"|\b(?:all|(?:any|every)\w*(?: \w+)?) but\b[^,;]*"
    r"|[^、,]*(?:ではなく|じゃなく|以外|しないで|せずに?|を除い?[てく]|は不要)"
)
# To the end of the clause, a value is only part of the reason for an order, or of its setting.
IN_PASSING = _compiled(
    _words("because since so_that like unlike as_with after before while until") + r"[^,;]*"
)
# What follows is somebody else's words.
REPORTED = _compiled(_words(_REPORTING) + r"(?![^.!?\n]*\bso\b)")
_HANDLES = _words("summari[sz]e translate proofread rewrite rephrase reword classify")
# The sentences after this one are the material that it speaks of.
HANDLING = _compiled(
    rf"{_HANDLES}|{_words('following below pasted')}|以下|次の文|翻訳|要約"
    r"|(?:メッセージ|メール|合わ?せ|文面)です"
    r"|\b(?:explain|read|analy[sz]e) this\b|\bhere(?:'s| is| are)\b"
    r"|\bthis (?:plan|sentence|text|message|e?mail|note|draft|list|runbook|paragraph)\W*$"
)
# Near an order, it shows that the user may only be asking about it, or repeating it.
ASKING = _compiled(
    r"(?:^|[.,;!?\n^-]|\band) *(?:(?:why|what|whats|who|how|any ideas?|thoughts)\b"
    rf"|(?:which|where|when) (?:of|one|{_words(_AUXILIARY)}|do)\b|(?:is|are|was|were|does|did) "
    r"|(?:do|can|could|should|would|will) (?:i|we|it|this|that|they)\b)"
    r"|(?:^|[.!?。\n])(?![^.!?。\n]*\b(?:can|could) you\b)[^.!?。\n]*\?(?!\w)"
    rf"|(?:{_HANDLES}|explain) (?:this|that|the above)\b|どういう意味|(?:翻訳|英訳|和訳)して"
    rf"|(?:上記|これ)(?:は|って|を)(?:どう|何|なに|要約)|,[\w ]{{1,20}}{_words(_REPORTING)}\."
    r"|(?:\b(?:or not|why|how|how much|how many)|, \w+ or \w+|ですか)[^\w\0]*$"
)
# In a prompt's last line, it may mean the text above.
POINTING_BACK = _compiled(
    _words("this that these it above here thoughts should") + "|上記|こ[れの]|意味"
)
# The user takes back what they have just said.
TAKEN_BACK = _compiled(
    _words(
        "never_?mind scratch_that just_kidding not_yet not_now hold_off on_second_thought maybe_not"
        " don'?t_actually cancel_that(?=,)"
    )
    + r"|\b(?:actually|no|wait)\W+(?:no|wait|don't|do not|stop)\b|やっぱり?(?:やめ|なし)|やめ[てと]"
)
