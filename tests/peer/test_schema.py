"""The vectors of seals and logs against the CDDL in spec/."""

import unittest
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import cbor2
import zstandard

from schema import SPEC, decode, encode, fits, sequence
from verdict import FatalError

Items = Iterator[tuple[str, Any]]

# The vectors that break the encoding or a rule on purpose, and the rule.
ILL_FORMED = {
    "log/length-damaged": "encoding",
    "log/bytes-lost": "encoding",
    "log/newer-checkpoint": "checkpoint-payload",
    "log/newer-record": "record-payload",
    "log/unknown-field": "record-payload",
    "seal/damaged-block": "encoding",
    "seal/damaged-body-cut": "encoding",
    "seal/damaged-empty": "encoding",
    "seal/damaged-head-cut": "encoding",
    "seal/damaged-magic": "head-magic",
    "seal/damaged-trailing-byte": "block",
    "seal/damaged-version": "head-version",
    "seal/dishonest-no-base": "entry-groups",
    "seal/mirror-none": "statement",
    "seal/statement-as-checkpoint": "checkpoint-payload",
    "seal/statement-later-field": "statement",
    "seal/statement-no-base": "statement",
    "seal/statement-not-canonical": "encoding",
    "seal/statement-revision-zero": "statement",
    "seal/statement-unknown-field": "statement",
}
PAYLOADS = {"seal": "statement", "record": "record-payload", "checkpoint": "checkpoint-payload"}


def in_envelope(envelope: Any) -> Items:
    yield "envelope", envelope
    protected, _, payload, signatures = envelope.value
    yield "envelope-header", decode(protected)
    for header, _, _ in signatures:
        yield "signer-header", decode(header)
        yield "to-be-signed", ["Signature", protected, header, b"", payload]
    name = decode(protected)[3].removeprefix("application/vnd.refseal.").removesuffix("+cbor")
    yield PAYLOADS[name], decode(payload)


def in_entry(content: bytes) -> Items:
    return zip(("entry-header", "entry-groups"), sequence(content), strict=True)


def in_signed_file(data: bytes) -> Items:
    magic, version, envelope, *body = sequence(data)
    yield "head-magic", magic
    yield "head-version", version
    yield from in_envelope(envelope)
    if body and isinstance(body[0], list):
        yield "excerpt-body", body[0]
        for item in body[0]:
            yield from in_entry(item["entry"])
        return
    leaves = []
    for block in body:
        yield "block", block
        leaves += sequence(zstandard.decompress(block))
    for position, leaf in enumerate(leaves):
        yield "leaf", leaf
        yield from in_entry(leaf[1]) if position else [("exclusions", decode(leaf[1]))]


def in_record(body: bytes) -> Items:
    envelope, *parts = sequence(body)
    yield from in_envelope(envelope)
    payload = decode(envelope.value[2])
    for name, part in zip(("facts", "notes"), parts, strict=False):
        if sha256(part).digest() == payload.get(name):
            yield f"record-{name}", decode(part)


def in_records(data: bytes, torn: bool) -> Items:
    data = data.removeprefix(b"refseal log\n")
    while data:
        end = 8 + int.from_bytes(data[:4])
        if data[end : end + 8] != bytes(byte ^ 0xFF for byte in reversed(data[:8])):
            if torn:
                return
            raise ValueError("a frame is not whole")
        yield from in_record(data[8:end])
        data = data[end + 8 :]


def in_vector(folder: Path) -> Items:
    for name in ("manifest.seal", "checkpoint", "log/checkpoint"):
        if (folder / name).exists():
            yield from in_signed_file((folder / name).read_bytes())
    if (folder / "log/records").exists():
        torn = "torn-write" in (folder / "expected.json").read_text("utf-8")
        yield from in_records((folder / "log/records").read_bytes(), torn)
    if (folder / "log/excerpt").exists():
        excerpt = decode((folder / "log/excerpt").read_bytes())
        yield "log-excerpt", excerpt
        for proved in excerpt.get("records", [excerpt]):
            yield from in_record(proved["record"])


def first_broken_rule(folder: Path) -> str | None:
    try:
        return next((rule for rule, item in in_vector(folder) if not fits(rule, item)), None)
    except (FatalError, ValueError, zstandard.ZstdError):
        return "encoding"


def spoiled(item: Any) -> Iterator[Any]:
    """Copies of `item` with one thing, at any depth, that no rule allows."""
    yield 0.5
    if isinstance(item, cbor2.CBORTag):
        yield cbor2.CBORTag(item.tag + 1, item.value)
        yield from (cbor2.CBORTag(item.tag, value) for value in spoiled(item.value))
    elif isinstance(item, dict):
        yield item | {"unknown": 0}
        yield from (item | {key: value} for key in item for value in spoiled(item[key]))
    elif isinstance(item, list):
        yield [*item, 0.5]
        for at in range(len(item)):
            yield from ([*item[:at], value, *item[at + 1 :]] for value in spoiled(item[at]))
    elif isinstance(item, bytes) and len(item) in (16, 32, 64):
        yield item[1:]


class Schema(unittest.TestCase):
    def test_only_the_ill_formed_vectors_break_a_rule(self) -> None:
        folders = [file.parent for file in SPEC.glob("vectors/*/*/expected.json")]
        found = {f"{each.parent.name}/{each.name}": first_broken_rule(each) for each in folders}
        self.maxDiff = None
        self.assertEqual({name: rule for name, rule in found.items() if rule}, ILL_FORMED)

    def test_the_validator_refuses_every_spoiled_item(self) -> None:
        valid = sorted(SPEC.glob("vectors/*/valid*"))
        items = {(rule, encode(item)) for folder in valid for rule, item in in_vector(folder)}
        self.assertEqual(len({rule for rule, _ in items}), 18)
        for rule, encoded in items:
            for item in spoiled(decode(encoded)):
                self.assertFalse(fits(rule, item), (rule, item))

    def test_the_validator_looks_inside_byte_strings(self) -> None:
        seal = (SPEC / "vectors/seal/valid-folder/manifest.seal").read_bytes()
        protected, *rest = sequence(seal)[2].value
        for header in spoiled(decode(protected)):
            self.assertFalse(fits("envelope", cbor2.CBORTag(98, [encode(header), *rest])))
