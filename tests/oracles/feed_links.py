"""Prints the links that feedparser finds in each feed of a folder, as JSON by file name."""

import json
import sys
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

import feedparser  # type: ignore[import-untyped]


class Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found += [value for name, value in attrs if value and name in ("href", "src")]

    def add(self, item: dict[str, Any]) -> None:
        self.found += [link["href"] for link in item.get("links", [])]
        self.found += [item["comments"]] if "comments" in item else []
        self.found += [item["image"]["href"]] if "image" in item else []
        for text in [*item.get("content", []), item.get("summary_detail", {})]:
            if "html" in text.get("type", ""):
                self.feed(text["value"])


def links(file: Path, base: str) -> list[str]:
    headers = {"content-location": base + file.name, "content-type": "application/xml"}
    parsed, parser = feedparser.parse(file.read_bytes(), response_headers=headers), Links()
    for item in [parsed.feed, *parsed.entries]:
        parser.add(item)
    return parser.found


if __name__ == "__main__":
    folder, base = sys.argv[1:]
    print(json.dumps({file.name: links(file, base) for file in Path(folder).iterdir()}))
