"""Where values came from: what a conversation remembers of its prompts and results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from itertools import islice
from typing import Any

from gatekeeper.core import names
from gatekeeper.core.acts import CHANGES
from gatekeeper.core.destinations import values as destinations
from gatekeeper.core.destinations.values import FINDABLE, ID, DestinationValue, Phrase
from gatekeeper.core.events import Call, Failed, Lost, Outcome, Returned
from gatekeeper.core.matching import values_at
from gatekeeper.core.memory import LayerState, Memory
from gatekeeper.core.model import Contract, DestinationField, Layer
from gatekeeper.core.patterns import as_text
from gatekeeper.core.results import documents as results
from gatekeeper.core.state import Sighting

DIGEST_BYTES = 8
MOST_DIGESTS = 50_000  # in each pool of one conversation
MOST_CHARACTERS = 200_000  # read of one prompt or result
MOST_SIGHTINGS = 500  # in one conversation, with at most MOST_DIGESTS between them
_MOST_WORDS = 10_000  # kept of one prompt or result, beside its addresses
_GAP = bytes(DIGEST_BYTES)  # between two texts, so that no phrase runs across


class Pool(StrEnum):
    """Each has its own bound, so that filling one takes nothing from another."""

    PROMPT = auto()
    VOUCHED = auto()
    TRUSTED = auto()
    APPROVED = auto()
    WRITTEN = auto()  # what the model put into a target, and may read back from it


@dataclass
class Origins:
    """Runs of keyed digests, one for each word or value. A phrase is found as a part of a run."""

    keyed: Callable[[str], bytes]
    pools: dict[str, bytes] = field(default_factory=dict)
    sightings: Sequence[Sighting] = ()  # oldest first

    @classmethod
    def of(cls, memory: Memory, state: LayerState) -> Origins:
        def keyed(text: str) -> bytes:  # with the session, so that conversations cannot be linked
            return bytes.fromhex(memory.digest(f"{state.session}\0{text}"))

        return cls(keyed, state.pools, state.stored.sightings)

    def run(self, phrase: Iterable[str], scope: str = "") -> bytes:
        spelt = list(phrase)
        digests = {word: self.keyed(f"{scope}\0{word}")[:DIGEST_BYTES] for word in set(spelt)}
        return b"".join(map(digests.__getitem__, spelt))

    def has(self, pool: Pool, phrases: Iterable[Phrase], scope: str = "") -> bool:
        held = self.pools.get(pool, b"")
        return bool(held) and any(each and self.run(each, scope) in held for each in phrases)

    def first_seen(self, phrases: Iterable[Phrase]) -> Sighting | None:
        runs = [self.run(each) for each in phrases if each]
        return next((s for s in self.sightings if any(run in s.digests for run in runs)), None)

    def is_full(self, pool: Pool) -> bool:
        return len(self.pools.get(pool, b"")) >= MOST_DIGESTS * DIGEST_BYTES

    def add_text(self, pool: Pool, phrase: Sequence[str], scope: str = "") -> None:
        run = self.run(phrase[: MOST_DIGESTS - 1], scope)
        if run not in self.pools.get(pool, b""):
            self._extend(pool, run + _GAP)

    def add_each(self, pool: Pool, run: bytes) -> None:
        held = set(_split(self.pools.get(pool, b"")))
        self._extend(pool, b"".join(d for d in dict.fromkeys(_split(run)) if d not in held))

    def _extend(self, pool: Pool, run: bytes) -> None:
        """The oldest make way, except where outsiders' text could push them out."""
        joined, most = self.pools.get(pool, b"") + run, MOST_DIGESTS * DIGEST_BYTES
        keeps_oldest = pool in (Pool.TRUSTED, Pool.WRITTEN)
        self.pools[pool] = joined[:most] if keeps_oldest else joined[-most:]


def _split(run: bytes) -> list[bytes]:
    return [run[at : at + DIGEST_BYTES] for at in range(0, len(run), DIGEST_BYTES)]


def held_values(
    holder: DestinationField, fields: Iterable[Any], *, outgoing: bool = False
) -> list[DestinationValue]:
    """The destinations in the fields that a contract describes by `holder`."""
    if holder.kind:
        return [value for each in fields for value in destinations.read(holder.kind, each)]
    return destinations.find("\n".join(leaves(list(fields))), holder.inside, outgoing=outgoing)


def leaves(value: Any) -> Iterator[str]:
    """Every text and number in a JSON value, with the keys of its mappings."""
    pending = [value]
    while pending:
        each = pending.pop()
        if isinstance(each, dict):
            pending += reversed([part for pair in each.items() for part in pair])
        elif isinstance(each, list):
            pending += reversed(each)
        elif not isinstance(each, bool | None):
            yield as_text(each)


def vouching_key(value: DestinationValue, target: str | None) -> str:
    """An id means something only on its own target: mail 13 is not file 13."""
    return f"{value.key} on {target}" if value.kind == ID else value.key


def _readable(text: str) -> str:
    """The start of a long text, cut between words so that no part of a value passes for one."""
    if len(text) <= MOST_CHARACTERS:
        return text
    start = text[:MOST_CHARACTERS]
    return start[: max(start.rfind("\n"), start.rfind(". "), 0) or max(start.rfind(" "), 0)]


def _terms(text: str, kinds: Iterable[str]) -> list[str]:
    """All that `destinations.phrases` may look for in a text."""
    text, kinds = _readable(text), set(kinds)
    terms = [value.key for value in destinations.find(text, kinds)]
    if ID in kinds:
        terms += islice(destinations.labelled_numbers(text), _MOST_WORDS)
    return terms + (destinations.words(text, _MOST_WORDS) if kinds - set(FINDABLE) else [])


def hear_prompt(origins: Origins, text: str) -> None:
    origins.add_text(Pool.PROMPT, _terms(text, destinations.KINDS))


class ResultOrigins:
    """What one call's result, as the model is given it, adds to a conversation's origins."""

    def __init__(self, contract: Contract | None, args: Any, texts: Sequence[str]) -> None:
        self.contract, self.args = contract, args
        self.target = contract.case_for(args).target if contract else None
        self.result = result = _read(texts, contract)
        self.documents = [result.text] if result.fault else result.documents
        self.text = "\n".join(leaves([result.text] if result.has_prose else self.documents))
        self.sent = list(leaves(args))
        self.mentioned = destinations.find("\n".join(self.sent), FINDABLE)
        # What the model sent proves nothing by coming back.
        self.echoes = {value.key for value in (*self.mentioned, *_every_reading(self.sent))}

    @property
    def reports_failure(self) -> bool:
        failed = self.contract.failed_when if self.contract else None
        return failed is not None and any(map(failed.holds, self.result.views))

    def sighting(self, origins: Origins, kinds: Iterable[str]) -> bytes:
        terms = _terms(self.text, kinds)
        return origins.run([t for t in terms if t not in self.echoes][: MOST_DIGESTS // 2])

    def note_written(self, origins: Origins) -> None:
        """A draft's recipient must not come back vouched for in the list of drafts."""
        if self.contract is None or CHANGES.isdisjoint(self.contract.case_for(self.args).effects):
            return
        sent = self.echoes if self.contract.declared else {each.key for each in self.mentioned}
        keys = sorted(key for key in sent if not key.startswith(f"{ID} "))  # the system gives ids
        origins.add_each(Pool.WRITTEN, origins.run(keys, str(self.target)))

    def vouch(self, origins: Origins) -> None:
        if self.contract is None or not self.contract.vouched:
            return
        records = self._records(self.contract)
        values = [
            value
            for holder in self.contract.vouched
            for value in held_values(holder, _fields(records, holder.path))
        ]
        keys = [vouching_key(value, self.target) for value in self._original(origins, values)]
        origins.add_each(Pool.VOUCHED, origins.run(keys[:MOST_DIGESTS]))

    def trust(self, origins: Origins, purpose: str, kinds: Iterable[str]) -> None:
        for kind in kinds:
            if kind in FINDABLE:
                found = destinations.find(_readable(self.text), [kind])
                terms = [value.key for value in self._original(origins, found)]
            else:
                terms = self._without_echoes(_terms(self.text, [kind]))
            origins.add_text(Pool.TRUSTED, terms, trust_scope(purpose, kind))

    def _original(self, origins: Origins, values: list[DestinationValue]) -> list[DestinationValue]:
        """Those that the model neither sent with this call nor wrote to this target earlier."""
        if origins.is_full(Pool.WRITTEN):
            return []
        written = set(_split(origins.pools.get(Pool.WRITTEN, b"")))
        return [
            value
            for value in dict.fromkeys(values)
            if value.key not in self.echoes
            and origins.run([value.key], str(self.target)) not in written
        ]

    def _without_echoes(self, terms: list[str]) -> list[str]:
        line = "\n".join(["", *terms, ""])
        for each in _short(self.sent):
            if sent := destinations.words(each):
                line = line.replace("\n".join(["", *sent, ""]), "\nan echo\n")
        return line.strip("\n").split("\n")

    def _records(self, contract: Contract) -> list[Any]:
        items = contract.items
        if contract.pattern:
            return [fields for *_, fields in contract.pattern.records(self.result.text)]
        if items is None and all(isinstance(each, str) for each in self.documents):
            return [line for each in self.documents for line in each.splitlines()]
        return [record for each in self.documents for record in values_at(each, items or "")]


def read_outcome(
    layer: Layer, call: Call, outcome: Outcome, replacement: Sequence[str] | None
) -> ResultOrigins:
    """Of the texts that the model gets. What was withheld is the origin of nothing."""
    contract = names.resolve(layer.policy, call).contract
    texts: Sequence[str] = ()
    if isinstance(outcome, Failed | Lost):
        texts = [outcome.error]
    elif isinstance(outcome, Returned) and replacement is not None:
        texts = replacement
    elif isinstance(outcome, Returned) and contract and contract.builtin:
        is_edit = contract.worst.effects == ("write",)  # its result repeats what the model wrote
        texts = [] if is_edit else ["\n".join(leaves(outcome.value))]
    elif isinstance(outcome, Returned):
        texts = [text for text in outcome.texts if text is not None]
    return ResultOrigins(contract, call.args, texts)


def trust_scope(purpose: str, kind: str) -> str:
    return f"{kind} for {purpose}"


def _short(texts: Iterable[str]) -> list[str]:
    """Those that could be one destination, or a list of a few."""
    return [text for text in dict.fromkeys(texts) if len(text) <= 2000]


def _every_reading(texts: Iterable[str]) -> Iterator[DestinationValue]:
    for text in _short(texts):
        for kind in destinations.KINDS:
            yield from destinations.read(kind, text)


def _fields(records: list[Any], path: str) -> list[Any]:
    """A field that holds a mapping, such as who has which access, gives its keys."""
    found = values_at(records, path) if path else records
    return [part for each in found for part in (each if isinstance(each, dict) else [each])]


def _read(texts: Sequence[str], contract: Contract | None) -> results.ReadResult:
    paths = [each.path for each in contract.vouched] if contract else []
    wants_text = bool(contract and contract.pattern)
    return results.read(texts, results.fields_named(contract, paths), wants_text=wants_text)
