"""Time the report and the explorer of a session in Chromium: `python bench/pages.py SESSION [MEMORY]`.

A click is timed in the page, from the event to the first frame after its quick answer has been shown.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from vatmine.buffer.budget import MB
from vatmine.experiment.measure import VATMINE, Stand, measure_warm

ROUNDS = 5
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
TIMED = """async (element, text) => {
  const began = performance.now(), pause = () => new Promise((resume) => setTimeout(resume));
  if (text === null) element.dispatchEvent(new MouseEvent("click"));
  else (element.value = text), element.dispatchEvent(new Event("input"));
  do await pause(); while (document.querySelector("[aria-busy]:not(.searching)"));
  await new Promise(requestAnimationFrame);
  return performance.now() - began;
}"""


def opening(page: Any, address: str) -> float:
    page.goto("about:blank")
    began = time.perf_counter()
    page.goto(address)
    page.locator(".row").first.wait_for()
    return 1000 * (time.perf_counter() - began)


def clicks(page: Any, turn: int, times: dict[str, list[float]]) -> None:
    """Each round asks about other patterns, so that no answer is remembered."""

    def timed(name: str, target: Any, text: str | None = None) -> None:
        if target.count():
            times[name].append(target.nth(min(turn, target.count() - 1)).evaluate(TIMED, text))

    label = page.locator("tbody .label, tbody text").nth(3 * turn).text_content()
    timed("records", page.get_by_role("button", name="Records"))
    page.keyboard.press("Escape")
    timed("search", page.get_by_role("searchbox"), label)
    timed("size filter", page.get_by_label("Size from"), str(turn + 2))
    timed("rules tab", page.get_by_role("link", name="Rules"))
    timed("search rules", page.get_by_label("Then"), label)
    timed("order rules", page.get_by_role("button", name="lift"))
    timed("tree tab", page.get_by_role("link", name="Goes with"))
    timed("unfold", page.locator(".branch"))
    page.get_by_role("searchbox").fill("")
    timed("lattice tab", page.get_by_role("link", name="Lattice"))
    timed("node", page.locator(".closed"))
    timed("grow", page.get_by_role("button", name="Grow from here"))
    timed("edge", page.locator(".wire"))
    timed("search lattice", page.get_by_role("searchbox"), label)


def main(session: str, memory: str = "256M") -> None:
    times: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        report = Path(folder, "out", "report.html")
        built = measure_warm([*VATMINE, "report", session, "-o", report, "--memory", memory], Stand(report.parent))
        print(f"report: {built.status}, {built.seconds:.1f} s, {built.peak_memory // MB} MB {built.message}")
        page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        times["open the report"] = [opening(page, report.as_uri()) for _ in range(ROUNDS)]
        command = [*VATMINE, "explore", session, "--memory", memory]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(iter(server.stdout or ())).strip()
                for turn in range(ROUNDS):
                    times["open the explorer"].append(opening(page, address))
                    clicks(page, turn, times)
                print("explorer:", *(line for line in Path(f"/proc/{server.pid}/status").open() if "VmHWM" in line))
            finally:
                server.terminate()
    print("| action | median | most |\n| --- | --- | --- |")
    for name, each in times.items():
        print(f"| {name} | {statistics.median(each):.0f} ms | {max(each):.0f} ms |")


if __name__ == "__main__":
    main(*sys.argv[1:])
