"""The links of a page, and the bindings of a site."""

import json
import os
import re
import subprocess
from collections import defaultdict
from html.parser import HTMLParser


class Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: set[str] = set()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if name in ("href", "src") and value is not None:
                self.found.add(value)
            elif name == "srcset" and value:
                self.found.update(candidate.split()[0] for candidate in value.split(","))


def links(html: str) -> set[str]:
    """The links of a page, but for those that its renderer made up for footnotes."""
    parser = Links()
    parser.feed(html)
    return {it for it in parser.found if not re.match(r"#fn(ref\d*)?[:-]|data:|javascript:", it)}


def bindings(base: str, key: str) -> dict[str, set[str]]:
    """Seals the folder `site`, and gives this member of the bindings of each document."""
    program, bound = os.environ["REFSEAL"], defaultdict(set)
    subprocess.run([program, "seal", "site", "--base", base], check=True, capture_output=True)
    shown = subprocess.check_output([program, "show", "site/manifest.seal", "--format", "jsonl"])
    for binding in map(json.loads, shown.splitlines()):
        bound[binding["document"]].add(binding[key])
    return bound
