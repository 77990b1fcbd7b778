"""Compares the bindings of research data and filings with what other programs write and read.

    research.py rdflib | ro-crate | arelle | lxml | openpyxl

It works in the current folder, and connects to nothing.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.resources import files
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

from links import bindings

BASE = "https://example.org/docs/"
SITE = Path("site")
XBRL_SCHEMAS = Path(str(files("arelle") / "resources/cache/http/www.xbrl.org"))


def write(path: str, text: str) -> None:
    (SITE / path).parent.mkdir(parents=True, exist_ok=True)
    (SITE / path).write_text(text, encoding="utf-8")


def findings(document: str = "") -> list[tuple[str, str]]:
    line = [os.environ["REFSEAL"], "audit", "site", "--base", BASE, "--json"]
    report = json.loads(subprocess.run(line, capture_output=True, check=False).stdout)
    own = [found for found in report["findings"] if found["document"].startswith(document)]
    return sorted({(found["kind"], found["target"]) for found in own})


def same(what: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        sys.exit(f"{what}:\n  refseal: {ours}\n  expected: {theirs}")


NS = "https://terms.example/"
LINK = {"@id": NS + "link", "@type": "@id"}
CONTEXTS: list[object] = [
    {"@context": {"id": "@id", "l": LINK}, "id": "a", "l": ["../b", "#c", "_:d"], NS + "t": "no"},
    {"@context": [{"@base": "v1/"}, {"@base": "x/", "l": LINK}], "@id": "", "l": "../e"},
    {"@context": {"@base": "v1/"}, "@id": "a", NS + "p": {"@context": None, "@id": "b"}},
    {"@context": {"l": LINK | {"@container": "@list"}}, "@id": "a", "l": ["b", "c"]},
    {"@context": {"m": {"@id": NS + "m", "@container": "@id"}}, "m": {"k": {NS + "t": "no"}}},
    {"@context": {"m": LINK | {"@container": "@index"}}, "@id": "a", "m": {"no": "b"}},
    {"@context": {"j": {"@id": NS + "j", "@type": "@json"}}, "@id": "a", "j": {"@id": "no"}},
    {"@context": {"n": "@nest", "l": LINK}, "@id": "a", "n": {"l": "b"}},
    {"@context": {"r": {"@reverse": NS + "r", "@type": "@id"}}, "@id": "a", "r": "b"},
    {"@context": {"p": {"@id": NS + "p", "@context": {"l": LINK}}}, "l": "no", "p": {"l": "a"}},
    {
        "@context": {"@vocab": NS, "T": {"@id": NS + "T", "@context": {"l": LINK}}},
        "@type": "T",
        "l": "a",
        "p": {"l": "no"},
    },
    {"@context": {"g": "@graph"}, "@id": "a", "g": [{"@id": "b", "@type": "c"}]},
]


def compare_rdflib() -> None:
    from rdflib import Dataset, Graph, Literal, Namespace, URIRef

    graph, terms = Graph(), Namespace(NS)
    for name in ["a/one", "a/v1/two#x", "three?q=1", "a/v1/%C3%A9", "a/v1/é"]:
        graph.add((URIRef(BASE + "a/v1/set"), terms.link, URIRef(BASE + name)))
        graph.add((URIRef(BASE + name), terms.text, Literal('<no> "x" # y\n<no>', lang="en")))
    forms = {"ttl": "turtle", "trig": "trig", "nt": "nt", "rdf": "xml", "jsonld": "json-ld"}
    for extension, form in forms.items():
        write(f"a/plain.{extension}", graph.serialize(format=form))
        write(f"a/based.{extension}", graph.serialize(format=form, base=BASE + "a/v1/"))
    write("a/compact.jsonld", graph.serialize(format="json-ld", context={"l": LINK, "id": "@id"}))
    for number, document in enumerate(CONTEXTS):
        write(f"a/{number}.jsonld", json.dumps(document))
    bound = bindings(BASE, "target")
    for path in sorted(SITE.glob("a/*")):
        name, data = f"a/{path.name}", Dataset()
        data.parse(
            data=path.read_text("utf-8"), format=forms[path.suffix[1:]], publicID=BASE + name
        )
        used = {str(term) for quad in data.quads() for term in quad if isinstance(term, URIRef)}
        # rdflib names the default graph after the document.
        ours, theirs = (
            {iri for iri in iris if iri.startswith(BASE) and iri != BASE + name}
            for iris in (bound[name], used)
        )
        same(name, ours, theirs)


def compare_crate() -> None:
    from rocrate.model.person import Person
    from rocrate.rocrate import ROCrate

    crate, names = ROCrate(gen_preview=True), ["lake a.csv", "raw/été.csv", "raw/50%.txt"]
    Path("source").write_text("1\n")
    for name in names:
        crate.add_file("source", name)
    crate.add_dataset(dest_path="raw")
    crate.add_file("https://data.example/remote.csv")
    crate.root_dataset["author"] = crate.add(Person(crate, "#ada", {"name": "no/link"}))
    crate.write(SITE)
    bound = bindings(BASE, "target")["ro-crate-metadata.json"]
    entities = {urljoin(BASE, entity.id) for entity in ROCrate(SITE).data_entities}
    same("data entities that are not bound", entities - bound, set())
    remote = [("unsealed-resource", "https://data.example/remote.csv")]
    same("findings in a whole crate", findings("ro-crate-metadata"), remote)
    (SITE / "manifest.seal").unlink()
    for name in names[:2]:
        (SITE / name).unlink()
    missing = [
        unquote(target) for kind, target in findings("ro-crate-metadata") if kind == "dangling"
    ]
    same("missing files", missing, [BASE + name for name in names[:2]])


LINKBASE = (
    'xmlns:link="http://www.xbrl.org/2003/linkbase" xmlns:xlink="http://www.w3.org/1999/xlink"'
)
INSTANCE = "http://www.xbrl.org/2003/xbrl-instance-2003-12-31.xsd"
TAXONOMY = "https://acme.example/2026/"
PACKAGE = {
    "META-INF/reportPackage.json": json.dumps(
        {"documentInfo": {"documentType": "https://xbrl.org/report-package/2023/xbri"}}
    ),
    "META-INF/taxonomyPackage.xml": f"""<taxonomyPackage xml:lang="en"
        xmlns="http://xbrl.org/2016/taxonomy-package"><identifier>{TAXONOMY}</identifier>
        </taxonomyPackage>""",
    "META-INF/catalog.xml": f"""<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
        <rewriteURI uriStartString="{TAXONOMY}" rewritePrefix="../tax/"/></catalog>""",
    "reports/r.htm": f"""<html xmlns="http://www.w3.org/1999/xhtml" {LINKBASE}
        xmlns:ix="http://www.xbrl.org/2013/inlineXBRL"><head><title>r</title></head><body><div>
        <ix:header><ix:references><link:schemaRef xlink:type="simple" xlink:href="{TAXONOMY}t.xsd"/>
        </ix:references></ix:header></div></body></html>""",
    "tax/t.xsd": f"""<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:t"
        {LINKBASE}><annotation><appinfo>
        <link:linkbaseRef xlink:type="simple" xlink:href="links/l.xml"/></appinfo></annotation>
        <import namespace="http://www.xbrl.org/2003/instance" schemaLocation="{INSTANCE}"/>
        </schema>""",
    "tax/links/l.xml": f"""<link:linkbase {LINKBASE}>
        <link:labelLink xlink:type="extended" xml:base="../">
        <link:loc xlink:type="locator" xlink:href="u.xsd#e" xlink:label="e"/>
        </link:labelLink></link:linkbase>""",
    "tax/u.xsd": """<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:u">
        <element id="e" name="e"/></schema>""",
}


def pack(members: dict[str, str]) -> None:
    shutil.rmtree(SITE, ignore_errors=True)
    SITE.mkdir()
    with zipfile.ZipFile(SITE / "r.xbri", "w") as package:
        for name, text in members.items():
            package.writestr(f"r/{name}", text)


def compare_arelle() -> None:
    from arelle.api.Session import Session
    from arelle.RuntimeOptions import RuntimeOptions

    pack(PACKAGE)
    path = str((SITE / "r.xbri").resolve())
    options = RuntimeOptions(
        entrypointFile=path,
        packages=[path],
        internetConnectivity="offline",
        disablePersistentConfig=True,
        keepOpen=True,
        logFile="logToBuffer",
    )
    with Session() as session:
        session.run(options)
        loaded = set(session.get_models()[0].urlDocs)
    root, bound = f"{BASE}r.xbri!/r/", bindings(BASE, "target")
    documents = [targets for name, targets in bound.items() if "META-INF" not in name]
    ours = {urldefrag(url).url.replace(root + "tax/", TAXONOMY) for url in set().union(*documents)}
    theirs = {url for url in loaded if url.startswith(TAXONOMY) or url == INSTANCE}
    same("the taxonomy", (len(ours), ours), (4, theirs))
    same("findings", findings(), [("unsealed-resource", INSTANCE)])
    pack({name: text for name, text in PACKAGE.items() if name != "tax/t.xsd"})
    same("findings without the schema", findings(), [("dangling", TAXONOMY + "t.xsd")])


def compare_lxml() -> None:
    from lxml import etree

    shutil.copytree(XBRL_SCHEMAS, SITE)
    bound, count = bindings(BASE, "target"), 0
    spaces = {
        "xs": "http://www.w3.org/2001/XMLSchema",
        "xsi": "http://www.w3.org/2001/XMLSchema-instance",
        "xlink": "http://www.w3.org/1999/xlink",
    }
    for path in SITE.rglob("*.x[sm][dl]"):
        name = path.relative_to(SITE).as_posix()
        tree = etree.parse(path, etree.XMLParser(resolve_entities=False), base_url=BASE + name)
        subset = tree.docinfo.internalDTD
        external = [tree.docinfo, *([] if subset is None else subset.iterentities())]
        theirs = {urljoin(BASE + name, part.system_url) for part in external if part.system_url}
        for value in tree.xpath("//xs:*/@schemaLocation | //@xlink:href", namespaces=spaces):
            theirs.add(urljoin(value.getparent().base, value.strip()))
        for value in tree.xpath("//@xsi:schemaLocation", namespaces=spaces):
            theirs.update(urljoin(value.getparent().base, url) for url in value.split()[1::2])
        for value in tree.xpath("//*[namespace-uri() = 'http://www.w3.org/1999/xhtml']/@href"):
            theirs.add(urljoin(BASE + name, value))
        for instruction in tree.xpath("/processing-instruction('xml-stylesheet')"):
            theirs.add(urljoin(BASE + name, instruction.get("href")))
        same(name, bound[name], theirs)
        count += len(theirs)
    same(f"more than 100 references, with {count}", count > 100, True)
    print(f"{count} references in the schemas of XBRL")


def compare_openpyxl() -> None:
    from datetime import datetime, time

    from openpyxl import Workbook

    cells = ["é & <b>", " x", 7, 1.25, True, datetime(2019, 5, 3, 9, 30), time(12, 0)]
    book = Workbook()
    for row in [["reference", "base", "target"], *([cell] for cell in cells)]:
        book.active.append(row)
    book.save("table.xlsx")
    line = [os.environ["REFSEAL"], "check", "table.xlsx", "--json"]
    rows = json.loads(subprocess.run(line, capture_output=True, check=False).stdout)["rows"]
    texts = ["é & <b>", "x", "7", "1.25", "true", "2019-05-03T09:30:00", "12:00:00"]
    same("cells", [row["reference"] for row in rows], texts)


if __name__ == "__main__":
    {
        "rdflib": compare_rdflib,
        "ro-crate": compare_crate,
        "arelle": compare_arelle,
        "lxml": compare_lxml,
        "openpyxl": compare_openpyxl,
    }[sys.argv[1]]()
