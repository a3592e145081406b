"""Make docs/screenshot.png from a real run on examples/baskets.csv. It needs what the tests in Chromium need."""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image

import vatmine

DOCS = Path(__file__).resolve().parent
sys.path.append(str(DOCS.parent / "tests"))

from browsers import open_page  # noqa: E402


def main() -> None:
    family = vatmine.mine(DOCS.parent / "examples" / "baskets.csv", min_count=2)
    with tempfile.TemporaryDirectory() as folder, open_page("chromium", folder) as page:
        page.resize(1200, 860)
        page.open(f"{family.report(Path(folder) / 'report.html').as_uri()}#lattice")
        page.one(".closed:has(.generators)", place=-1).click()
        page.one(".minimal summary").click()
        page.one(".expansion li")
        picture = Image.open(io.BytesIO(page.driver.get_screenshot_as_png()))
    picture.convert("RGB").quantize(128, dither=Image.Dither.NONE).save(DOCS / "screenshot.png", optimize=True)


if __name__ == "__main__":
    main()
