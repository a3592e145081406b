"""Make docs/screenshot.png from a real run on examples/baskets.csv. It needs Playwright, and chromium on PATH."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import vatmine

DOCS = Path(__file__).parent
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def main() -> None:
    family = vatmine.mine(DOCS.parent / "examples" / "baskets.csv", min_count=2)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1200, "height": 760})
        page.goto(f"{family.report(Path(folder) / 'report.html').as_uri()}#lattice")
        page.locator(".closed:has(.generators)").last.click()
        page.locator("summary").first.click()
        picture = Image.open(io.BytesIO(page.screenshot(full_page=True)))
    picture.convert("RGB").quantize(128, dither=Image.Dither.NONE).save(DOCS / "screenshot.png", optimize=True)


if __name__ == "__main__":
    main()
