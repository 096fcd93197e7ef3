"""How an order looks in each language. Whatever is not described here is doubted."""

from __future__ import annotations

import re


def _words(listed: str) -> str:
    """A regex for any of these words. An underscore stands for a space."""
    longest_first = sorted(listed.split(), key=len, reverse=True)
    return r"\b(?:" + "|".join(longest_first).replace("_", " ") + r")\b"


def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_POLITE = _words(
    "please pls plz kindly ok okay alright right yes yeah yep sure great good cool perfect thanks"
    " thank_you hi hey hello claude now then next first finally also just so and but quickly"
    " immediately go_ahead_and go_ahead go_and go let's lets i_want_you_to i_need_you_to"
    " i'd_like_you_to i_would_like_you_to task todo urgent next_step action lgtm approved"
    " looks_good sounds_good nice awesome fine well oh actually again afterwards after_that"
    " sorry nope no(?=,) do_it when_you_can"
    " when_you_get_a_chance"
)
_MEANS = r"\buse(?: (?!how\b)[\w./-]+){1,4}? to\b"  # as in "use the shop to refund it"
_NEGATION = (
    _words("not no never cannot dont without except nor avoid stop skip hold_off") + r"|n't\b"
)
_SUBORDINATE = _words(
    "that which who because since as like if when once where why how what whether about saying"
    " asking explaining noting titled called named so with"
)
_FINITE = _words(
    "is are was were isn't aren't wasn't has have had hasn't will won't would should must can can't"
    " could does doesn't did didn't fails broke keeps seems looks went took takes got crashes"
    " succeeded worked works happened happens needs shows says caused makes means gives"
    " throws threw returns hangs hung crashed errored timed_out times_out ran finished contains"
    " appears became"
)
# These also describe a thing ("the failed rows"), so what follows them decides.
_WENT_WRONG = (
    _words("failed failing dropped stopped stuck broken slow")
    + rf"(?:\W*$| {_words('with on at in for after again because since due last yesterday today')})"
)
_STATING = rf"(?:(?!{_SUBORDINATE}).)*?(?:{_FINITE}|{_WENT_WRONG})"
_NO_NOUN = _words(
    "it them this that these those him her all both each one everything up down out back off over"
    " again now only just first please \\w+ly"
)
_IDIOMS = _words("update_me update_us update_on correct_me add_up comment_out")
_NOUN_HEADS = _words(
    "of failed fail failure failures broken error errors conflict conflicts script scripts log logs"
    " policy status history process step steps button pipeline job jobs time times queue key keys"
    " command commands docs documentation flow workflow request requests rate window freeze"
    " commit commits performance speed count strategy message messages output"
    " comments feedback notes plan checklist guide nothing none no not neither nicht kein pas"
)


class English:
    """The verb of an order opens its clause."""

    # What may stand before the verb.
    openers = _compiled(rf"(?:[\s,:!*•@-]|\d{{1,2}}[.)]|{_POLITE}|{_MEANS}|^/(?=[\w-]+(?:\s|$)))*+")
    # Between clauses; the group `and` if the second may borrow a subject.
    joints = _compiled(r"[,;]\s|\s[-–—]+\s|—|\b(?:then|but)\b|(?P<and>\band\b|&)")
    # That open another order, to which one can be joined with `and`.
    verbs = _compiled(
        _words(
            "add apply approve build bump change check clean close comment commit compile confirm"
            " create delete deploy edit fetch find finish fix format get implement install lint"
            " look make merge move open prepare publish pull push read rebase rebuild refactor"
            " release remove rename reply rerun resolve restart retry revert review run scale"
            " send set squash tag take test update upgrade use verify write tell show let watch"
            " monitor compare report list keep notify ping"
        )
    )
    # Opens a question or a condition.
    not_an_order = _compiled(
        _words(
            "why what when where which who whom whose how is are was were am did does do_you do_we"
            " do_i has have can could should would will shall may might if unless once after before"
            " until whenever suppose imagine assuming in_case maybe perhaps usually normally"
        )
    )
    # Earlier in the sentence, it may reach over a joint.
    governing = _compiled(
        _NEGATION
        + "|"
        + _words("how why whether what who when if unless that which can could should would will")
        + r"|'ll\b|\blet me\b|\bto (?:\w+|\w+, \w+),? $|\b(?:i|we|they|you) \w+(?:, \w+)*$"
    )
    # The clause, if its first word is no verb after all.
    as_a_noun = _compiled(
        rf"\w+(?:[/_:(]|[.-]\w)|\w{{3,}}(?:ing|ed)\b|\w+(?: (?:out|back|up))? {_NOUN_HEADS}"
        rf"(?![/.]\w)|{_IDIOMS}|{_STATING}"
    )
    # After the selecting words; the group may make one noun with them.
    compound = _compiled(rf" (?!{_NO_NOUN})([a-z]+) (?:for|of|on)\b")
    # The clause, if it has a verb that gives no order.
    stating = _compiled(_STATING)
    # The clause, if it is not to be carried out now.
    put_off = _compiled(
        rf"(?:(?!{_SUBORDINATE}).)*?(?:{_words('later tomorrow tonight next_week')}"
        r"|\b(?:as a |with )?dry.run\b"
        r"|\b(?:when|once|after|if) i (?:say|tell|confirm|approve|give|ask)\b)"
    )
    # The clause after a comma, if its first word is one of several.
    in_a_list = _compiled(r"\w+(?:,| and\b| or\b)")


_TE_FORM = (
    r"(?:て|[んい]で|といて)(?:おいて|みて)?"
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
    r"|\bthis (?:plan|sentence|text|message|e?mail|note|draft|list|runbook|paragraph)\W*$"
)
# What stands before this is the material that it speaks of.
POINTING_BACK = _compiled(
    r"[.!?\n-] *(?:what(?:'s| is| does| did| would) (?:this|that|the above)\b"
    r"|(?:translate|proofread|explain|rephrase|summari[sz]e) (?:this|that|the above)\b"
    r"|(?:is|was) (?:this|that|it safe)\b|should (?:i|we)(?:\?| do\b)|thoughts\?)"
    r"|(?:上記|これ)(?:は|って|を)(?:どう|何|なに|翻訳|英訳|要約)|どういう意味"
)
# The user takes back what they have just said.
TAKEN_BACK = _compiled(
    _words(
        "never_?mind scratch_that just_kidding not_yet not_now hold_off on_second_thought maybe_not"
    )
    + r"|\b(?:actually|no|wait)\W+(?:no|wait|don't|do not|stop)\b|やっぱり?(?:やめ|なし)|やめ[てと]"
)
