"""Steps 1 to 4 of "Verifying" in spec/seal.md: all that needs only the seal."""

import re
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from typing import Any

import zstandard

import merkle
from envelope import SEAL, Envelope, open_envelope, split_head
from schema import check, decode, sequence
from verdict import CannotJudgeError, FatalError, require

VERSION = 3
REVISION = 3
CBOR_ARRAY = 4

Map = dict[str, Any]


@dataclass
class Entry:
    header: Map
    groups: list[Map]


@dataclass
class Seal:
    envelope: Envelope
    statement: Map
    exclusions: Map
    entries: list[Entry]
    is_excerpt: bool


def open_seal(data: bytes) -> Seal:
    head, body = split_head(data)
    envelope = open_envelope(head, SEAL)
    statement = read_statement(envelope.payload)
    is_excerpt = bool(body) and body[0] >> 5 == CBOR_ARRAY
    if is_excerpt:
        entries = read_excerpt(statement, body)
        exclusions = excerpt_exclusions(statement["revision"], entries)
    else:
        exclusions, entries = read_blocks(statement, body)
    require(statement["version"] > 1 or "unserved" not in exclusions, "format 1 has no unserved")
    check_paths([entry.header for entry in entries])
    for treatment in (entry.header["treatment"] for entry in entries):
        if statement["version"] > 1 and isinstance(treatment, dict) and "unread" in treatment:
            check("unread-code", treatment["unread"])
        require(treatment != "unserved" or statement["revision"] > 2, "it is unserved too early")
    return Seal(envelope, statement, exclusions, entries, is_excerpt)


def excerpt_exclusions(revision: int, entries: list[Entry]) -> Map:
    if revision == 1:
        return {"names": [".DS_Store", "Thumbs.db"], "patterns": ["/.git"]}
    paths = [entry.header["path"].split("/") for entry in entries]
    names = {".DS_Store", "Thumbs.db", "desktop.ini"} - {path[-1] for path in paths}
    has_git = any(path[0] == ".git" for path in paths)
    return {"names": sorted(names), "patterns": [] if has_git else ["/.git"]}


def with_base(item: object) -> object:
    """An absent `base` has a kind of its own, so the schema is not the one to report it."""
    return {"base": ""} | item if isinstance(item, dict) else item


def read_statement(payload: bytes) -> Map:
    statement: Map = decode(payload)
    require(isinstance(statement, dict), "the statement is no map")
    version, revision = statement.get("version"), statement.get("revision")
    for found, latest in ((version, VERSION), (revision, REVISION)):
        if isinstance(found, int) and found > latest:
            raise CannotJudgeError(f"version {version}, revision {revision}")
    check("statement", with_base(statement))
    require(version != 1 or statement["revision"] == 1, "format 1 has only revision 1")
    of_format_3 = statement.keys() & {"bag", "claims", "expires", "serial"}
    require(statement["version"] >= 3 or not of_format_3, "it has fields of format 3")
    for name, value in statement.get("claims", {}).items():
        is_claim = re.fullmatch(r"[A-Za-z0-9._/:-]+", name) and value
        require(is_claim and len((name + value).encode()) <= 4096, f"the claim {name!r}")
    may_have_names = version != 1 and "archive" in statement
    require(may_have_names or "names" not in statement, "it cannot have an encoding of names")
    form = r"[^#]*" if "document" in statement else r"[^#?]*/"
    base = statement.get("base", "")
    sound = re.compile(r"[a-z][a-z0-9+.-]*:(?!//[^/?@]*:[^/?@]+@)" + form).fullmatch
    require(sound(base), f"the base is {base!r}", "base-not-covered")
    if (mirrors := statement.get("mirrors")) is not None:
        require(statement["revision"] > 1 and statement["source"] != "default", "it has mirrors")
        is_set = mirrors and mirrors == sorted(set(mirrors) - {base})
        require(is_set and all(map(sound, mirrors)), f"the mirrors are {mirrors!r}")
    return statement


def leaf_input(salt: bytes, content: bytes) -> bytes:
    return salt + sha256(content).digest()


def decompress(block: bytes, room: int) -> bytes:
    try:
        require(0 < zstandard.frame_content_size(block) <= room, "a frame's size is wrong")
        return zstandard.ZstdDecompressor().decompress(block, allow_extra_data=False)
    except zstandard.ZstdError as error:
        raise FatalError("malformed", str(error)) from error


def read_blocks(statement: Map, body: bytes) -> tuple[Map, list[Entry]]:
    require(body and len(body) == statement["blocks"]["size"], "the body has another size")
    unchanged = sha256(body).digest() == statement["blocks"]["sha256"]
    require(unchanged, "the body has another digest", "bad-signature")
    room, leaves = statement["size"], []
    for block in sequence(body):
        plain = decompress(check("block", block), room)
        room -= len(plain)
        leaves += [check("leaf", leaf) for leaf in sequence(plain)]
    require(room == 0 and len(leaves) == statement["leaves"], "the size or the leaves are wrong")
    require(merkle.root([leaf_input(*leaf) for leaf in leaves]) == statement["root"], "wrong root")

    entries = [read_entry(content) for _, content in leaves[1:]]
    files = sum("member" not in entry.header for entry in entries)
    bindings = sum(entry.header["bindings"] for entry in entries)
    require((files, bindings) == (statement["files"], statement["bindings"]), "a count is wrong")
    return check("exclusions", decode(leaves[0][1])), entries


def read_excerpt(statement: Map, body: bytes) -> list[Entry]:
    items = check("excerpt-body", decode(body))
    require(all(a["index"] < b["index"] for a, b in pairwise(items)), "the indices do not ascend")
    for item in items:
        leaf = leaf_input(item["salt"], item["entry"])
        root = merkle.proven_root(leaf, item["index"], statement["leaves"], item["proof"])
        require(root == statement["root"], "a proof fails", "bad-signature")
    return [read_entry(item["entry"]) for item in items]


def read_entry(content: bytes) -> Entry:
    items = sequence(content)
    require(len(items) == 2 and isinstance(items[1], list), "an entry is not a header and groups")
    header, groups = check("entry-header", items[0]), items[1]
    check("entry-groups", [with_base(group) for group in groups])
    require(header["bindings"] == sum(len(group["bindings"]) for group in groups), "wrong count")
    return Entry(header, groups)


def check_paths(headers: list[Map]) -> None:
    for path in (header["path"] for header in headers):
        require("\0" not in path and not {"", ".", ".."} & set(path.split("/")), f"bad {path!r}")
    for this, following in pairwise(headers):
        a, b = this["path"].encode(), following["path"].encode()
        require(a == b if "member" in this else a < b, f"{following['path']!r} is out of order")
    require(not headers or "member" not in headers[-1], "a member has no container")
