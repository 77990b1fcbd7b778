"""Visits a page, and saves the visit as another program does.

record.py embed FILE.har URL      Playwright with Chromium
record.py attach FILE.har URL     the same, with the bodies beside the file, or in FILE.zip
record.py warcio FILE.warc.gz URL...

The browser can look up no name, so it reaches nothing but 127.0.0.1.
"""

import shutil
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright  # type: ignore[import-not-found]
from warcio.statusandheaders import StatusAndHeaders  # type: ignore[import-untyped]
from warcio.warcwriter import WARCWriter  # type: ignore[import-untyped]


def with_playwright(content: str, har: str, url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        context = browser.new_context(record_har_path=har, record_har_content=content)
        context.new_page().goto(url, wait_until="networkidle", timeout=120_000)
        context.close()


def with_warcio(warc: str, urls: list[str]) -> None:
    with Path(warc).open("wb") as file:
        writer = WARCWriter(file)
        for url in urls:
            connection = HTTPConnection(urlsplit(url).netloc)
            connection.request("GET", urlsplit(url).path)
            response = connection.getresponse()
            head = StatusAndHeaders("200 OK", response.getheaders(), protocol="HTTP/1.1")
            record = writer.create_warc_record(url, "response", payload=response, http_headers=head)
            writer.write_record(record)


if __name__ == "__main__":
    mode, output, *addresses = sys.argv[1:]
    if mode == "warcio":
        with_warcio(output, addresses)
    else:
        with_playwright(mode, output, addresses[0])
