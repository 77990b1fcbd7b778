"""Prints, as JSON, the link annotations and attachments that pypdf finds in each PDF."""

import hashlib
import json
import sys

from pypdf import PdfReader


def contents(path: str) -> dict[str, list[str]]:
    reader = PdfReader(path)
    annotations = [it.get_object() for page in reader.pages for it in page.annotations or []]
    actions = [it["/A"] for it in annotations if "/A" in it]
    return {
        "links": sorted({str(action["/URI"]) for action in actions if "/URI" in action}),
        "attachments": sorted(
            f"{name} {hashlib.sha256(content).hexdigest()}"
            for name, versions in reader.attachments.items()
            for content in versions
        ),
    }


json.dump({path: contents(path) for path in sys.argv[1:]}, sys.stdout)
