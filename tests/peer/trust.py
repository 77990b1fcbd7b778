"""The section "Trust" of spec/signatures.md, for a verifier that trusts no timestamp."""

import re
from base64 import b64decode
from dataclasses import dataclass
from datetime import UTC, datetime

from certificate import Signer
from verdict import CannotJudgeError

# Principals and options come before the key, and may hold spaces within quotes.
FIELD = r'(?:"[^"]*"|[^\s"])+'
KEY = r"(?:ssh|ecdsa|sk)-\S+\s+(AAAA\S+)"
LINE = re.compile(rf"\s*(?!#)(?:({FIELD})\s+(?:({FIELD})\s+)??)??{KEY}")
OPTION = re.compile(r'([^=,]+)(?:="([^"]*)")?')
NO_PRINCIPAL = re.compile(
    r"!?[^\w*?!].*|.*=.*|cert-authority|restrict|(no-)?"
    r"((agent|port|x11)-forwarding|pty|user-rc|(touch|verify)-required)",
    re.IGNORECASE,
)


@dataclass
class Line:
    principals: str
    options: dict[str, str]
    key: bytes

    def grants(self, now: datetime) -> bool:
        after, before = self.options.get("valid-after"), self.options.get("valid-before")
        return (
            self.options.keys() <= {"namespaces", "valid-after", "valid-before", "cert-authority"}
            and matches("refseal", self.options.get("namespaces", "*"))
            and (after is None or moment(after) <= now)
            and (before is None or now <= moment(before))
        )

    def names(self, signer: Signer, now: datetime) -> bool:
        if "cert-authority" in self.options:
            is_valid = self.key == signer.authority and int(now.timestamp()) in signer.lifetime
            return is_valid and any(matches(name, self.principals) for name in signer.principals)
        tries = (
            name.replace("?", "\0").replace("*", "\0" * count)
            for name in self.principals.split(",")
            for count in (0, 1, 64)
            if not name.startswith("!")
        )
        has_name = any(name and matches(name, self.principals) for name in tries)
        return self.key == signer.key and (has_name or not self.principals)

    def is_named_by(self, other: "Line") -> bool:
        names = [name for name in self.principals.lower().split(",") if name and name[0] != "!"]
        return any(matches(name, other.principals.lower()) for name in names)


def read_lines(text: str) -> list[Line]:
    for found in map(LINE.match, text.splitlines()):
        first = (found and found[1]) or '""'
        if not first.startswith('"') and any(map(NO_PRINCIPAL.fullmatch, first.split(","))):
            raise CannotJudgeError(f"{first} is no principal")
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


def count_people(lines: list[Line], signers: list[Signer]) -> int:
    """The people whose signatures count at the present time."""
    now = datetime.now(UTC).replace(microsecond=0)
    grants = [(x, one) for x in lines for one in signers if x.grants(now) and x.names(one, now)]
    owners = [line for line in lines if "cert-authority" not in line.options]
    for line, signer in grants:
        if "cert-authority" in line.options:
            owners.append(Line(",".join(signer.principals), {}, signer.key))
    people: list[list[Line]] = []
    for line in owners:
        same = [
            person
            for person in people
            if any(line.key == x.key or line.is_named_by(x) or x.is_named_by(line) for x in person)
        ]
        people = [person for person in people if person not in same]
        people.append([line, *(other for person in same for other in person)])
    counting = {signer.key for _, signer in grants}
    return sum(any(x.key in counting for x in person) for person in people)
