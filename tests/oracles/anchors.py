"""Prints, as JSON, the `href` of each `<a>` in the pages of a web archive or a mailbox.

warcio and Python's own mailbox module take the files apart. Each link comes with the address of its
capture, or the number of its message.
"""

import json
import mailbox
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path

from warcio.archiveiterator import ArchiveIterator  # type: ignore[import-untyped]


class Anchors(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.found: list[str] = []
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found += [value or "" for name, value in attrs if (tag, name) == ("a", "href")]


def captures(path: str) -> Iterator[tuple[str, str]]:
    with Path(path).open("rb") as file:
        for record in ArchiveIterator(file):
            is_response = record.rec_type == "response"
            if is_response and "text/html" in record.http_headers.get_header("Content-Type", ""):
                body = record.content_stream().read()
                page = body.decode("utf-8" if b"utf-8" in body.lower() else "latin-1")
                yield record.rec_headers["WARC-Target-URI"].strip("<>"), page


def messages(path: str) -> Iterator[tuple[str, str]]:
    for number, message in enumerate(mailbox.mbox(path), 1):
        for part in message.walk():
            body = part.get_payload(decode=True)
            if part.get_content_type() == "text/html" and isinstance(body, bytes):
                yield f"message-{number}", body.decode(part.get_content_charset("utf-8"))


pages = (messages if sys.argv[1].endswith(".mbox") else captures)(sys.argv[1])
links = {(name, href) for name, page in pages for href in Anchors(page).found}
json.dump(sorted(link for link in links if not link[1].startswith("javascript:")), sys.stdout)
