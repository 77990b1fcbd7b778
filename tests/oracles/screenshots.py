"""Loads, scrolls and photographs each address in a list, four at a time, with Playwright.

screenshots.py LIST FOLDER

The browser can look up no name, so it reaches nothing but 127.0.0.1.
"""

import asyncio
import shutil
import sys
from pathlib import Path

from playwright.async_api import async_playwright  # type: ignore[import-not-found]

AT_ONCE = 4


async def photograph(urls: list[str], folder: Path) -> None:
    waiting = enumerate(urls)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )

        async def work() -> None:
            for number, url in waiting:
                page = await browser.new_page()
                await page.goto(url, wait_until="networkidle", timeout=120_000)
                await page.evaluate("scrollTo(0, document.body.scrollHeight)")
                await page.wait_for_function("[...document.images].every((i) => i.complete)")
                await page.screenshot(path=folder / f"{number}.png", full_page=True)
                await page.close()

        await asyncio.gather(*(work() for _ in range(AT_ONCE)))


if __name__ == "__main__":
    asyncio.run(photograph(Path(sys.argv[1]).read_text("utf-8").split(), Path(sys.argv[2])))
