"""Opens a page in Chromium, and prints as JSON the width of each image that it shows.

    browse.py record FILE.har URL     saves the visit as a HAR file
    browse.py replay ARCHIVE URL      has pywb serve the page from a WARC or WACZ file

The browser can look up no name, so it reaches nothing but 127.0.0.1.
"""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright  # type: ignore[import-not-found]

PROGRAMS = Path(sys.executable).parent


def widths(url: str, har: str | None = None) -> list[int]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        context = browser.new_context(record_har_path=har)
        page = context.new_page()
        page.goto(url, wait_until="networkidle", timeout=120_000)
        # The logo in pywb's banner is no part of the page.
        images = "[...document.images].filter(image => !image.src.includes('/static/pywb'))"
        script = f"{images}.map(image => image.naturalWidth)"
        found = [width for frame in page.frames for width in frame.evaluate(script)]
        context.close()
        return found


def replay(archive: str, url: str) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        # With this option pywb uses the index in the WACZ, and makes none of its own.
        options = ["--unpack-wacz"] if archive.endswith(".wacz") else []
        for command in [["init", "case"], ["add", *options, "case", str(Path(archive).resolve())]]:
            manager = [str(PROGRAMS / "wb-manager"), *command]
            subprocess.run(manager, cwd=folder, check=True, stdout=sys.stderr)
        Path(folder, "config.yaml").write_text("framed_replay: false\n")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        wayback = [str(PROGRAMS / "wayback"), "--bind", "127.0.0.1", "--port", str(port)]
        with subprocess.Popen(wayback, cwd=folder, stdout=sys.stderr) as server:
            try:
                while server.poll() is None and not is_listening(port):
                    time.sleep(0.1)
                return widths(f"http://127.0.0.1:{port}/case/{url}")
            finally:
                server.kill()


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    mode, file, address = sys.argv[1:]
    print(json.dumps(widths(address, file) if mode == "record" else replay(file, address)))
