"""The section "Mirrors" of spec/seal.md, for the entries that RFC 3986 resolves."""

import re
from urllib.parse import unquote

import rfc3986
from addresses import IN_THE_DOCUMENT, STRICT, address, before_query
from seal import Entry, Map
from verdict import Verdict

NAMES_HOST = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")


def check_mirrors(statement: Map, entry: Entry, verdict: Verdict) -> None:
    path, treatment = entry.header["path"], entry.header["treatment"]
    is_unread = treatment == "bytes-only" or (isinstance(treatment, dict) and "unread" in treatment)
    for mirror in statement.get("mirrors", []):
        if "member" in entry.header:
            verdict.unchecked.add("containers")
        elif is_unread:
            verdict.fail("bad-mirror", f"{mirror}: {path} is unread")
        elif isinstance(treatment, dict) and "read" in treatment:
            rules = treatment["read"]["rules"]
            if rules in STRICT:
                check_entry(statement, statement | {"base": mirror}, entry, STRICT[rules], verdict)
            else:
                verdict.unchecked.add(rules)


def check_entry(signed: Map, moved: Map, entry: Entry, strict: bool, verdict: Verdict) -> None:
    # Each group's base at the mirror, and whether a declaration on the way to it names a host.
    bases: list[tuple[str | None, bool]] = []
    for group in entry.groups:
        base: str | None = address(moved, entry.header["path"])
        hosted = False
        if group.get("parent", len(bases)) < len(bases):
            base, hosted = bases[group["parent"]]
        if "declared" in group:
            base = resolve(base, group["declared"], strict)
            base = base and base.partition("#")[0]
            hosted = hosted or bool(NAMES_HOST.match(group["declared"]))
        bases.append((base, hosted))

        for reference, target in group["bindings"]:
            old = target if isinstance(target, str) else None
            new = None if target in IN_THE_DOCUMENT else resolve(base, reference, strict)
            if old is None and new is None:
                holds = base == group.get("base") or is_absolute(reference, group.get("base", ""))
            elif old is None or new is None:
                holds = False
            elif (was := place(signed, old)) is None:
                holds = old == new
            else:
                may_stay = signed["revision"] > 2 or hosted or bool(NAMES_HOST.match(reference))
                left_behind = old == new and may_stay
                holds = was == place(moved, new) or left_behind
            if not holds:
                verdict.fail("bad-mirror", f"{moved['base']}: {entry.header['path']}: {reference}")


def resolve(base: str | None, reference: str, strict: bool) -> str | None:
    target = None if base is None else rfc3986.resolve(base, reference, strict)
    return target if isinstance(target, str) else None


def is_absolute(reference: str, base: str) -> bool:
    """Whether a browser would take nothing from `base`. To it, `https:x` can be relative."""
    found = re.match(r"[\0- ]*([a-z][a-z0-9+.-]*:)([/\\]{2})?", reference.lower())
    return found is not None and (found[2] is not None or not base.startswith(found[1]))


def place(statement: Map, target: str) -> tuple[list[str], str] | None:
    """The decoded segments and the query that `target` has in the bundle, if it lies there."""
    own, found = (
        [unquote(segment) for segment in before_query(url).split("/")]
        for url in (statement["base"], target)
    )
    if "document" in statement:
        return ([], "") if found == own else None
    query = target.partition("#")[0].removeprefix(before_query(target))
    top = own[:-1]
    return (found[len(top) :] or [""], query) if found[: len(top)] == top else None
