"""The section "Trust" of spec/signatures.md, for a verifier that trusts no timestamp."""

import re
from base64 import b64decode
from dataclasses import dataclass
from datetime import UTC, datetime

# Principals and options come before the key, and may hold spaces within quotes.
FIELD = r'(?:"[^"]*"|[^\s"])+'
KEY = r"(?:ssh|ecdsa|sk)-\S+\s+(AAAA\S+)"
LINE = re.compile(rf"\s*(?!#)(?:({FIELD})\s+(?:({FIELD})\s+)??)??{KEY}")
OPTION = re.compile(r'([^=,]+)(?:="([^"]*)")?')


@dataclass
class Line:
    principals: str
    options: dict[str, str]
    key: bytes

    def grants(self, now: datetime) -> bool:
        after, before = self.options.get("valid-after"), self.options.get("valid-before")
        return (
            self.options.keys() <= {"namespaces", "valid-after", "valid-before"}
            and {name[0] == "!" for name in self.principals.split(",") if name} != {True}
            and matches("refseal", self.options.get("namespaces", "*"))
            and (after is None or moment(after) <= now)
            and (before is None or now <= moment(before))
        )

    def is_named_by(self, other: "Line") -> bool:
        names = [name for name in self.principals.lower().split(",") if name and name[0] != "!"]
        return any(matches(name, other.principals.lower()) for name in names)


def read_lines(text: str) -> list[Line]:
    return [
        Line(
            (found[1] or "").replace('"', ""),
            {name.lower(): value for name, value in OPTION.findall(found[2] or "")},
            b64decode(found[3]),
        )
        for found in map(LINE.match, text.splitlines())
        if found
    ]


def moment(text: str) -> datetime:
    digits = text.upper().removesuffix("Z").ljust(14, "0")
    return datetime.strptime(digits, "%Y%m%d%H%M%S").replace(tzinfo=UTC)


def matches(name: str, patterns: str) -> bool:
    """A pattern list of ssh_config(5): some pattern matches, and no negated one."""

    def fits(pattern: str) -> bool:
        regex = re.escape(pattern.removeprefix("!")).replace(r"\*", ".*").replace(r"\?", ".")
        return bool(re.fullmatch(regex, name))

    return {pattern.startswith("!") for pattern in patterns.split(",") if fits(pattern)} == {False}


def count_people(lines: list[Line], signers: list[bytes]) -> int:
    """The people whose signatures count at the present time."""
    people: list[list[Line]] = []
    for line in (line for line in lines if "cert-authority" not in line.options):
        same = [
            person
            for person in people
            if any(line.key == x.key or line.is_named_by(x) or x.is_named_by(line) for x in person)
        ]
        people = [person for person in people if person not in same]
        people.append([line, *(other for person in same for other in person)])
    now = datetime.now(UTC).replace(microsecond=0)
    return sum(any(x.key in signers and x.grants(now) for x in person) for person in people)
