"""The section "Files" of spec/seal.md: what a folder holds, in the form of an entry's content."""

import os
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from envelope import MAGIC
from seal import Map
from verdict import CannotJudgeError

MOST_LINKS = 40
GLOB_TOKEN = re.compile(r"\\.|(?<![^/])\*\*(?:/|$)|\[[!^]?\]?[^\]]*\]|.", re.S)
WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}

Segments = tuple[str, ...]


def fixity(file: Path) -> Map:
    data = file.read_bytes()
    return {"size": len(data), "sha256": sha256(data).digest()}


def is_seal(file: Path) -> bool:
    return file.read_bytes().startswith(MAGIC)


def translate(pattern: str) -> str:
    """A pattern as a regular expression over paths, in which a folder ends in a slash."""
    glob = pattern.removesuffix("/")
    regex, choices = "" if "/" in glob else WILDCARDS["**/"], 0
    for token in GLOB_TOKEN.findall(re.sub(r"^\.?/", "", glob)):
        if token in WILDCARDS:
            regex += WILDCARDS[token]
        elif token == "{" or (choices and token in ",}"):
            regex += {"{": "(?:", ",": "|", "}": ")"}[token]
            choices += {"{": 1, ",": 0, "}": -1}[token]
        elif token.startswith("["):
            regex += "(?!/)" + re.sub(r"^\[!", "[^", token.replace("\\", "\\\\"))
        else:
            regex += re.escape(token[-1])
    return regex + ("/.*" if pattern.endswith("/") else "(?:/.*)?")


def payload(bag: Path) -> Path:
    """The section "Bags"."""
    for place in bag.iterdir():
        is_like = re.split(r"[\\:]", place.name)[0].rstrip(". ").lower() == "data"
        if is_like and (place.name != "data" or place.is_symlink() or not place.is_dir()):
            raise CannotJudgeError(f"{place} may take the place of the payload")
    return bag / "data"


class Folder:
    """`seal` is None in the payload of a bag, where no file is left out for being a seal."""

    def __init__(self, top: Path, exclusions: Map, seal: Path | None) -> None:
        self.top, self.seal, self.names = top, seal, exclusions["names"]
        self.patterns = [
            re.compile(translate(text).encode(), re.S) for text in exclusions["patterns"]
        ]

    def is_left_out(self, path: Segments, real: Segments) -> bool:
        """Whether `real`, which a reader gets at `path`, is excluded or the bundle's own seal."""
        place = self.top.joinpath(*real)
        regular = place.is_file() and not place.is_symlink()
        text = "/".join(path) + ("/" if place.is_dir() and not place.is_symlink() else "")
        if any(pattern.fullmatch(text.encode()) for pattern in self.patterns):
            return True
        if self.seal is None:
            return regular and path[-1] in self.names
        if place.parent.resolve() / place.name == self.seal.parent.resolve() / self.seal.name:
            return True
        is_other_seal = real == ("manifest.seal",) and regular and is_seal(place)
        return is_other_seal or (regular and path[-1] in self.names)

    def follow(self, link: Segments) -> Segments | None:
        """Where a symlink leads among the bundle's own paths."""
        here, ahead, links = link[:-1], [link[-1]], 0
        while ahead:
            segment = ahead.pop(0)
            place = self.top.joinpath(*here, segment)
            if not self.top.joinpath(*here).is_dir() or (segment == ".." and not here):
                return None
            if segment in ("", ".", ".."):
                here = here[:-1] if segment == ".." else here
            elif not os.path.lexists(place) or self.is_left_out((*here, segment), (*here, segment)):
                return None
            elif place.is_symlink():
                text, links = os.readlink(place), links + 1
                if text.startswith("/") or links > MOST_LINKS:
                    return None
                ahead = text.split("/") + ahead
            else:
                here = (*here, segment)
        return here

    def contents(
        self, path: Segments = (), real: Segments = (), way: tuple[Segments, ...] = ()
    ) -> Iterator[tuple[str, Map]]:
        """The files below `path`, which the symlinks of `way` have led to the folder `real`."""
        for place in self.top.joinpath(*real).iterdir():
            shown, found, links = (*path, place.name), (*real, place.name), way
            if self.is_left_out(shown, found):
                continue
            if place.is_symlink():
                target, links = self.follow(found), (*way, found)
                if target is None or any(link[: len(target)] == target for link in links):
                    yield "/".join(shown), {"link": sha256(os.readlink(bytes(place))).digest()}
                    continue
                found = target
                if self.is_left_out(shown, found):
                    continue
            if place.is_dir():
                yield from self.contents(shown, found, links)
            elif place.is_file():
                yield "/".join(shown), {"file": fixity(place)}
            else:
                raise CannotJudgeError(f"{place} is not a regular file")
