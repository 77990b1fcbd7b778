"""Builds a site in the current folder, and compares $REFSEAL's targets with Chromium's.

The argument is `mkdocs`, `sphinx` or `vite`. Chromium can reach nothing but the site's own server.
The site must pass the gate, and work under the policy that `audit --csp` writes for it.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urldefrag, urljoin, urlsplit

from links import bindings, links

HERE = Path(__file__).parent
BUILD = {
    "mkdocs": [sys.executable, "-m", "mkdocs", "build", "-q", "-d", "../site"],
    "sphinx": [sys.executable, "-m", "sphinx", "-q", "-C", ".", "../site"],
    "vite": [
        str(HERE / "vite/node_modules/.bin/vite"),
        "build",
        "--logLevel",
        "error",
        "--outDir",
        "../site",
    ],
}
# What each theme's scripts compute, and the icon that a browser asks every site for.
COMPUTED = {
    "mkdocs": r"search/search_index\.json|assets/javascripts/workers/search\..*\.js",
    "sphinx": r"favicon\.ico",
    "vite": r"favicon\.ico",
}
CHROMIUM = """chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --no-proxy-server
    --enable-logging=stderr
    --user-data-dir=profile --log-net-log=net.json --virtual-time-budget=3000 --dump-dom"""


# The other hosts that the sites load from, the path that MkDocs gives its 404 page, and a link
# that is only there for the space in it.
ALLOWED = [
    "https://cdn.example/",
    "https://fonts.googleapis.com/",
    "https://cdn.jsdelivr.net/npm/",
    "/survey/",
    "guide/method/the form.pdf",
]
POLICY = Path("policy.txt")


class Host(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass

    def end_headers(self) -> None:
        self.send_header("Content-Security-Policy", POLICY.read_text().strip())
        super().end_headers()


def pass_gate(base: str) -> None:
    command = [os.environ["REFSEAL"], "audit", "site", "--base", base, "--csp", str(POLICY)]
    command += ["--deny", "all"]
    subprocess.run([*command, *(f"--allow={pattern}" for pattern in ALLOWED)], check=True)


def visit(page: str, origin: str) -> tuple[set[str], set[str]]:
    """What Chromium requests for a page, and the links in the page once its scripts have run."""
    command = [*CHROMIUM.split(), "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    command += ["--no-sandbox"] * (os.geteuid() == 0)
    run = subprocess.run([*command, page], capture_output=True, check=True, timeout=120)
    violations = re.findall(".*Content Security Policy.*", run.stderr.decode())
    if violations:
        sys.exit("\n".join(violations))
    tree = run.stdout.decode()
    events = [
        event.get("params", {}) for event in json.loads(Path("net.json").read_text())["events"]
    ]
    requested = {event["url"] for event in events if event.get("initiator") == origin}
    linked = [urlsplit(urljoin(page, link.replace(" ", "%20"))) for link in links(tree)]
    return requested, {url._replace(path=url.path or "/").geturl() for url in linked}


def main(tool: str) -> int:
    shutil.copytree(HERE / tool, "source", ignore=shutil.ignore_patterns("node_modules"))
    subprocess.run(BUILD[tool], cwd="source", check=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory="site"))
    Thread(target=server.serve_forever, daemon=True).start()
    origin = f"http://127.0.0.1:{server.server_port}"
    pass_gate(f"{origin}/")
    bound = bindings(f"{origin}/", "target")
    loadable = {urldefrag(target).url for targets in bound.values() for target in targets}

    missed, requests, total = set(), set(), 0
    for path in sorted(Path("site").rglob("*.html")):
        name = path.relative_to("site").as_posix()
        requested, linked = visit(f"{origin}/{name}", origin)
        requests |= requested
        total += len(linked)
        own = {target.removesuffix("#") for target in bound[name]}
        # A script may put into the page what another document names.
        missed |= (requested | (linked - own)) - loadable
    missed = {it for it in missed if not re.fullmatch(f"{origin}/({COMPUTED[tool]})", it)}
    print(f"{len(requests)} requests, {total} links, missed: {sorted(missed)}")
    # Each site imports from this host, and in no other way refers to it.
    return int(bool(missed) or not any("//cdn.example/" in url for url in requests))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
