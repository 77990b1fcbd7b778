"""Compares the bindings of $REFSEAL with what other programs find, in the current folder.

The argument is `markdown`, `notebooks` or `schemas`. More arguments are folders of more documents.
"""

import json
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin

import cmarkgfm  # type: ignore[import-untyped]
import markdown  # type: ignore[import-untyped]
import nbformat
import yaml  # type: ignore[import-untyped]
from fastapi import FastAPI
from fastapi.openapi.models import OpenAPI
from links import bindings, links
from referencing import Resource
from referencing.jsonschema import DRAFT202012, specification_with

BASE = "https://example.org/"
HERE = Path(__file__).parent
SITE = Path("site")
# CMARK_OPT_UNSAFE keeps raw HTML, and CMARK_OPT_FOOTNOTES is on at GitHub.
UNSAFE, FOOTNOTES = 1 << 17, 1 << 13
GFM = ["autolink", "strikethrough", "table", "tagfilter", "tasklist"]
MKDOCS = yaml.safe_load((HERE / "mkdocs/mkdocs.yml").read_text())["markdown_extensions"]

# For each document, what must be bound and what else may be.
Expected = dict[str, tuple[set[str], set[str]]]


def cmark(text: str, extensions: list[str], options: int = UNSAFE | FOOTNOTES) -> set[str]:
    return links(cmarkgfm.markdown_to_html_with_extensions(text, options, extensions))


def mkdocs(text: str, *more: str) -> set[str]:
    return links(markdown.markdown(text, extensions=[*MKDOCS, *more]))


def documents(pattern: str, folders: list[Path]) -> Iterator[tuple[str, str]]:
    paths = sorted(path for folder in folders for path in folder.rglob(pattern))
    for number, path in enumerate(paths):
        yield f"{number}-{path.parent.name}-{path.name}", path.read_text("utf-8-sig", "replace")


def markdown_files(folders: list[Path]) -> Expected:
    expected = {}
    for name, text in documents("*.md", [HERE / "mkdocs", *folders]):
        body = re.sub(r"\A---\n(?!\n).*?\n---\n", "", text, flags=re.S)
        (SITE / name).write_text(text)
        needed = cmark(body, GFM) | mkdocs(body)
        expected[name] = needed, cmark(body, []) | mkdocs(body, "pymdownx.magiclink")
    return expected


def notebooks(folders: list[Path]) -> Expected:
    expected, v4 = {}, nbformat.v4
    for name, text in documents("README.md", folders):
        html = cmarkgfm.markdown_to_html(text, UNSAFE)
        shown = v4.new_output("display_data", {"text/html": html, "text/plain": "[a](plain)"})
        code = v4.new_code_cell("# [a](code)", outputs=[shown])
        cells = [v4.new_markdown_cell(part) for part in text.split("\n#")]
        needed = links(html).union(*(cmark(cell.source, GFM[:3]) for cell in cells))
        # cmark-gfm drops a footnote that its own cell does not use.
        allowed = set[str]().union(*(cmark(cell.source, GFM[:3], UNSAFE) for cell in cells))
        notebook = v4.new_notebook(cells=[*cells, code])
        # Converting to version 3 changes the notebook itself.
        for version in (4, 3):
            nbformat.write(notebook, SITE / f"{name}{version}.ipynb", version)
            expected[f"{name}{version}.ipynb"] = needed, allowed
    return expected


def schema_targets(resource: Resource[Any], base: str) -> Iterator[str]:
    base = urljoin(base, resource.id() or "")
    for keyword in ("$ref", "$dynamicRef", "$recursiveRef", "$schema"):
        if isinstance(resource.contents, dict) and keyword in resource.contents:
            yield urljoin(base, resource.contents[keyword]).removesuffix("#")
    for inner in resource.subresources():
        yield from schema_targets(inner, base)


def schemas(folders: list[Path]) -> Expected:
    """The schemas that the installed packages ship, and the API that FastAPI writes."""
    packages = Path(sysconfig.get_path("purelib"))
    drafts = packages / "jsonschema_specifications/schemas"
    found = [*documents("*schema*.json", [packages / "nbformat", drafts, HERE, *folders])]
    found += [(f"{name}.json", text) for name, text in documents("vocabularies/*", [drafts])]
    expected = {}

    def write(name: str, document: Any, resources: list[Resource[Any]]) -> None:
        for file, text in (name, json.dumps(document)), (f"{name}.yaml", yaml.safe_dump(document)):
            (SITE / file).write_text(text)
            targets = {it for each in resources for it in schema_targets(each, BASE + file)}
            # The library passes over the subschemas of some keywords of old drafts.
            written = re.findall(r'"\$ref": "(#[^"]*)"', json.dumps(document))
            own = urljoin(BASE + file, resources[0].id() or "")
            expected[file] = targets, {urljoin(own, it).removesuffix("#") for it in written}

    for name, text in found:
        schema = json.loads(text)
        write(name, schema, [specification_with(schema["$schema"]).create_resource(schema)])
    app = FastAPI()
    app.get("/descriptions", response_model=OpenAPI)(lambda: None)
    api = app.openapi()
    write(
        "api.json", api, [*map(DRAFT202012.create_resource, api["components"]["schemas"].values())]
    )
    return expected


def main(kind: str, *folders: str) -> int:
    shutil.rmtree(SITE, ignore_errors=True)
    SITE.mkdir()
    write = {"markdown": markdown_files, "notebooks": notebooks, "schemas": schemas}[kind]
    expected = write([*map(Path, folders)])
    bound = bindings(BASE, "target" if kind == "schemas" else "reference")

    def plain(references: set[str]) -> set[str]:
        return {unquote(it).removesuffix("#") for it in references}

    total = missed = extra = 0
    for name, (needed, allowed) in expected.items():
        total += len(needed)
        for reference in plain(needed) - plain(bound[name]):
            missed += 1
            print(f"missed in {name}: {reference}")
        for reference in plain(bound[name]) - plain(needed | allowed):
            extra += 1
            print(f"extra in {name}: {reference}")
    print(f"{len(expected)} documents, {total} links, {missed} missed, {extra} extra")
    # Over-binding is the lesser fault: see "Markdown" in spec/readers.md.
    return int(total < 100 or missed > 0 or extra > (total // 500 if kind == "markdown" else 0))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
