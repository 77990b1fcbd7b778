"""The sections "Addresses" and "Entries" of spec/seal.md: bases and targets, replayed."""

import re
from urllib.parse import quote

import rfc3986
from seal import Entry, Map
from verdict import Verdict

KEPT = "".join(chr(byte) for byte in range(0x21, 0x7F) if chr(byte) not in '"#%<>?\\^`{}')
# URLs that WHATWG parsing changes only in the case of scheme and host, and in a default port.
PLAIN_URL = re.compile(
    r"(https?)://((?:[a-z0-9-]+\.)*[a-z][a-z0-9-]*)(:[1-9][0-9]*)?((?:/(?!\.)[\w.~-]*)*)",
    re.I | re.A,
)
DEFAULT_BASE = "https://bundle.invalid/"
DEFAULT_PORTS = {"http": ":80", "https": ":443"}
STRICT = {"rfc3986": True, "rfc3986-nonstrict": False}
IN_THE_DOCUMENT = ({"reason": "unresolvable-base"}, {"reason": "undecodable"})


def check_location(statement: Map, found_at: str | None, verdict: Verdict) -> None:
    signed = [statement["base"], *statement.get("mirrors", [])]
    if found_at in signed:
        return
    plain = PLAIN_URL.fullmatch(found_at or "")
    if not plain:
        verdict.unchecked.add("location")
        return
    scheme, host, port, path = plain[1].lower(), plain[2].lower(), plain[3] or "", plain[4] or "/"
    if "document" not in statement:
        path = path.removesuffix("/") + "/"
    elif path.endswith("/"):
        path += quote(statement["document"], KEPT)
    url = f"{scheme}://{host}{'' if port == DEFAULT_PORTS[scheme] else port}{path}"
    if url not in signed:
        verdict.fail("base-mismatch", url)


def address(statement: Map, path: str) -> str:
    base: str = statement["base"]
    return base if "document" in statement else base + quote(path, KEPT)


def replay(statement: Map, entry: Entry, verdict: Verdict) -> None:
    path, treatment = entry.header["path"], entry.header["treatment"]
    # Only a reader can tell what a file's format is, and which references it holds.
    verdict.unchecked.add("readers")
    if not (isinstance(treatment, dict) and "read" in treatment):
        if entry.groups:
            verdict.fail("malformed", f"{path} has groups, but was not read")
        return
    rules = treatment["read"]["rules"]
    strict = STRICT.get(rules)
    if strict is None:
        verdict.unchecked.add(rules)
    if "member" in entry.header:
        verdict.unchecked.add("containers")

    for position, group in enumerate(entry.groups):
        if not base_follows(statement, entry, position, strict):
            verdict.fail("base-not-covered", f"{path}, group {position}")
            return
        for reference, target in group["bindings"]:
            if strict is None or target in IN_THE_DOCUMENT:
                continue
            verdict.targets += 1
            if statement["source"] == "default" and leaves(entry, position, reference):
                verdict.fail("base-not-covered", f"{path}: {reference}")
            if rfc3986.resolve(group["base"], reference, strict) != target:
                verdict.fail("target-mismatch", f"{path}: {reference}")


def leaves(entry: Entry, position: int, reference: str) -> bool:
    """Whether the target of a reference depends on what lies around the default base."""
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]*:", reference):
        return False
    group = entry.groups[position]
    if "parent" in group and leaves(entry, group["parent"], group.get("declared", "")):
        return True
    if not group["base"].startswith(DEFAULT_BASE):
        return False
    depth = before_query(group["base"]).removeprefix(DEFAULT_BASE).count("/")
    for segment in before_query(reference).split("/"):
        depth += {".": 0, "..": -1}.get(segment, 1)
        if depth < 0:
            return True
    return reference.startswith("/")


def before_query(text: str) -> str:
    return re.split(r"[?#]", text)[0]


def base_follows(statement: Map, entry: Entry, position: int, strict: bool | None) -> bool:
    """Whether nothing speaks against a group's base. `strict` is None under other rule sets."""
    group = entry.groups[position]
    if "base" not in group:
        return False
    if position == 0:
        own = (address(statement, entry.header["path"]), statement["source"])
        placed = "member" in entry.header or (group["base"], group["source"]) == own
        return placed and "parent" not in group and "declared" not in group
    if group.get("parent", position) >= position:
        return False
    outer = entry.groups[group["parent"]]["base"]
    if "declared" not in group:
        return bool(group["base"] == outer)
    if group["source"] != "embedded":
        return False
    if strict is None:
        return True
    target = rfc3986.resolve(outer, group["declared"], strict)
    return isinstance(target, str) and target.partition("#")[0] == group["base"]
