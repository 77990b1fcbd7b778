"""The section "Records" of spec/log.md: one record, and the checks that need no other."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from typing import Any

import rfc3986
from addresses import STRICT
from envelope import Envelope, open_envelope
from schema import check, decode, sequence, take
from verdict import CannotJudgeError, require

Map = dict[str, Any]
RECORD = "application/vnd.refseal.record+cbor"
NO_BASE = {"uri": "about:blank", "source": "default"}

# The keys and the words that the specification marks with a format.
MARKED = {
    2: "left_out withheld resources kept columns response excluded-host not-recorded",
    3: "removed address whole method recoded request names unconfirmed credential scripts"
    " erased segments login rendering",
}


@dataclass
class Record:
    id: bytes
    envelope: Envelope
    payload: Map
    # Empty if the facts are not there.
    facts: Map
    # For each part that is signed and not there: "absent", "zeroed" or "altered".
    gaps: list[str]

    @property
    def withheld(self) -> Map | None:
        return self.payload.get("withheld") or self.facts.get("withheld")

    def fetches(self) -> Iterator[Map]:
        """The record and each of its resources."""
        yield self.facts
        yield from self.facts.get("resources", [])

    def stored(self, with_table: bool) -> list[Map]:
        files = [each["content"] for each in self.fetches() if "content" in each]
        for fetch in (each["fetch"] for each in self.fetches() if "fetch" in each):
            responses = (hop.get("response", {}) for hop in [*fetch.get("redirects", []), fetch])
            files += [each["certificates"] for each in responses if "certificates" in each]
        rendering = self.facts.get("rendering", {})
        files += [rendering[name] for name in ("text", "outline", "picture") if name in rendering]
        if with_table and "kept" in self.facts.get("imported", {}):
            files.append(self.facts["imported"]["table"])
        return list({file["sha256"]: file for file in files}.values())


def refuse_newer(item: Any) -> Any:
    if isinstance(item, dict) and isinstance(item.get("format"), int) and item["format"] > 3:
        raise CannotJudgeError(f"format {item['format']}")
    return item


def words(item: Any) -> Iterator[str]:
    """Each key in a record, and each kind of failure or omission."""
    if isinstance(item, list):
        for each in item:
            yield from words(each)
    elif isinstance(item, dict):
        yield from item
        yield from (
            item[key]
            for key, beside in [("kind", "reason"), ("reason", "count")]
            if key in item and beside in item
        )
        yield from words(list(item.values()))


def oldest_format(record: Map) -> int:
    found = set(words(record))
    resources = record.get("resources", [])
    fetches = [each.get("fetch", {}) for each in [record, *resources]]
    if any("time" in each or each.get("failure", {}).get("kind") == "withheld" for each in fetches):
        return 3
    if any(each["binding"]["base"] == NO_BASE for each in resources):
        return 3
    return max([1, *(number for number, marked in MARKED.items() if found & set(marked.split()))])


def open_parts(payload: Map, rest: bytes) -> tuple[Map, list[str]]:
    names = [name for name in ("facts", "notes") if name in payload]
    parts, found, gaps = sequence(rest), {}, []
    require(len(parts) <= len(names), "bytes follow the parts")
    require(all(isinstance(part, bytes) for part in parts), "a part is no byte string")
    for name, part in zip(names, [*parts, None, None], strict=False):
        if part is not None and sha256(part).digest() == payload[name]:
            found[name] = check(f"record-{name}", decode(part))
        else:
            gaps.append("absent" if part is None else "altered" if any(part) else "zeroed")
    if "facts" not in found:
        return {}, gaps + ["altered"] * len(found)
    facts: Map = found["facts"]["record"]
    in_notes = {"note", "document"} & facts.keys() or "columns" in facts.get("imported", {})
    require(not in_notes, "the facts contain what belongs in the notes")
    place = {key: value for key, value in facts.get("withheld", {}).items() if key != "reason"}
    agrees = (facts["time"], place) == (payload["time"], payload.get("withheld", {}))
    require(agrees, "the facts do not agree with the payload")
    return facts, gaps


def open_record(body: bytes) -> Record:
    item, rest = take(body)
    envelope = open_envelope(check("envelope", item), RECORD)
    require(len(envelope.signers) == 1 and not envelope.timestamped, "more than one signature")
    payload = check("record-payload", refuse_newer(decode(envelope.payload)))
    if payload.get("format") == 3:
        facts, gaps = open_parts(payload, rest)
    else:
        facts, gaps = payload["record"], []
        require(not rest and payload.get("format", 1) == oldest_format(facts), "another format")
    record = Record(sha256(body[: len(body) - len(rest)]).digest(), envelope, payload, facts, gaps)
    require((payload["number"] == 1) != ("previous" in payload), "its link and its number disagree")
    require(not record.withheld or 0 < record.withheld["record"] < payload["number"], "not earlier")
    return record


def replay(binding: Map, is_copied: bool, unchecked: set[str]) -> None:
    bases, strict = [*binding.get("outer", []), binding["base"]], STRICT.get(binding["rules"])
    is_declared = "declared" not in bases[0] and (is_copied or bases[0]["source"] != "embedded")
    require(all("uri" in base for base in bases) and is_declared, "a base", "base-not-covered")
    if strict is None:
        unchecked.add(binding["rules"])
        return
    for outer, inner in pairwise(bases):
        uri = rfc3986.resolve(outer["uri"], inner.get("declared", ""), strict)
        follows = isinstance(uri, str) and uri.partition("#")[0] == inner["uri"]
        require(follows, "an inner base", "base-not-covered")
    target = rfc3986.resolve(bases[-1]["uri"], binding["reference"], strict)
    require(target == binding["target"], "a target", "target-mismatch")


def check_facts(record: Record, unchecked: set[str]) -> None:
    facts = record.facts
    for position, each in enumerate(record.fetches() if facts else []):
        replay(each["binding"], "imported" in facts or "withheld" in facts, unchecked)
        has_loader = each.get("parent", -1) < position - 1 and "fetch" in facts
        require(position == 0 or has_loader, "nothing loads a resource")
        fetch = each.get("fetch")
        if fetch is not None:
            unchecked.update(["whatwg"] if "redirects" in fetch or position else [])
            is_whole = "failure" not in fetch and "status" in fetch
            require(
                "content" in each if is_whole else "failure" in fetch and "content" not in each,
                "neither a failure nor a whole answer",
            )
