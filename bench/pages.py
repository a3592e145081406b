"""Time the report and the explorer of a session: `python bench/pages.py SESSION [MEMORY [chromium|firefox]]`.

A click is timed in the page, from the event to the first frame after its first answer has been shown. The longer
search that may follow is left running, as it is when a person clicks on.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from vatmine.buffer.budget import MB
from vatmine.experiment.measure import VATMINE, Stand, measure_warm

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

from browsers import FIND_NAMED, Page, open_page

ROUNDS = 5
PAGES_AT_A_TIME = 8  # of a table, in one answer
WAITING = "[aria-busy]:not(.searching)"
TIMED = f"""
const [element, text, done] = arguments;
const began = performance.now(), pause = () => new Promise((resume) => setTimeout(resume));
const hasMoved = new Promise((resume) => addEventListener("hashchange", resume, {{ once: true }}));
if (!element) history.back();
else if (text !== null) (element.value = text), element.dispatchEvent(new Event(element.options ? "change" : "input"));
else element.dispatchEvent(new MouseEvent("click", {{ bubbles: true }}));
(async () => {{
  if (!element || element.href) await hasMoved;
  do await pause(); while (document.querySelector("{WAITING}"));
  await new Promise(requestAnimationFrame);
  done(performance.now() - began);
}})();
"""


class Clicks:
    """Each round asks about other patterns, so that few answers are remembered."""

    def __init__(self, page: Page) -> None:
        self.page, self.turn, self.label = page, 0, ""
        self.times: dict[str, list[float]] = defaultdict(list)

    def _timed(self, name: str, find: Callable[[], list[object]], text: str | None = None) -> None:
        """A control that this family's page lacks is left out. One that a later answer replaces is found again."""

        def attempt() -> list[float]:
            found = find()[: self.turn + 1]
            return [self.page.driver.execute_async_script(TIMED, found[-1], text)] if found else []

        self.times[name] += self.page.until(attempt, lambda _: True)

    def use(self, name: str, control: str, text: str | None = None) -> None:
        self._timed(name, lambda: self.page.run(FIND_NAMED, control), text)

    def click(self, name: str, selector: str) -> None:
        self._timed(name, lambda: self.page.all(selector))

    def open(self, name: str, address: str) -> None:
        began = time.perf_counter()
        self.page.open(address)
        self.page.counts(WAITING, 0)
        self.times[name].append(1000 * (time.perf_counter() - began))

    def table(self, noun: str, column: str) -> None:
        for _ in range(PAGES_AT_A_TIME):
            self.use(f"{noun}: next", "Next")
        self.use(f"{noun}: previous", "Previous")
        self.use(f"{noun}: all measures", "All measures")
        self.use(f"{noun}: order", column)
        self.use(f"{noun}: stop", "Stop")
        self.use(f"{noun}: search all", "Search all")
        self.use(f"{noun}: export", "Export")
        self.use("close a dialog", "Close")
        self.use(f"{noun}: unknown label", "Labels", f"no such label {self.turn}")
        self.use(f"{noun}: part of a label", "Labels", self.label[:-1])
        self.use(f"{noun}: search", "Labels", self.label)
        self.use(f"{noun}: least support", "Least support", str(5 + self.turn))

    def patterns(self) -> None:
        labels = self.page.texts("tbody .label, tbody text")
        self.label = labels[3 * self.turn % len(labels)]
        self.use("records", "Records")
        self.use("more records", "More records")
        self.use("close a dialog", "Close")
        self.table("patterns", "size")
        self.use("patterns: size", "Size from", str(self.turn + 2))
        self._timed("back", lambda: [None])
        self.page.fill("Least support", "0")
        self.page.fill("Labels", "")

    def rules(self) -> None:
        self.use("rules: open", "Rules")
        self.click("rules: point", ".point")
        self.table("rules", "lift")
        self.use("rules: one side", "Then", self.label)
        self.use("rules: least confidence", "Least confidence", str(50 + self.turn))
        self.page.fill("Labels", "")

    def tree(self) -> None:
        self.use("tree: open", "Goes with")
        self.click("tree: label", ".suggestions button")
        for depth in range(1, 4):
            self.click("tree: unfold", f".tree {'ul ' * depth}.branch")
        self.use("tree: more", "More")
        self.use("tree: search", "Labels", self.label[:-1])
        self.page.fill("Labels", "")

    def lattice(self) -> None:
        self.use("lattice: open", "Lattice")
        self.page.settle()
        self.use("lattice: least support", "Least support", "0")
        self.click("lattice: node", ".closed")
        self.use("lattice: grow", "Grow from here")
        self.page.settle()
        self.use("lattice: grow more", "Grow more")
        self.page.settle()
        self.click("lattice: edge", ".wire")
        self.click("lattice: minimal rule", ".minimal summary")
        self.use("lattice: least confidence", "Least confidence", "10")
        self.use("lattice: stop growing", "Stop growing")
        self.use("lattice: search", "Labels", self.label)

    def round(self, address: str) -> None:
        self.open("open the explorer", address)
        self.patterns()
        if self.page.run(FIND_NAMED, "Rules"):
            self.rules()
        self.tree()
        self.lattice()
        for menu in "Run", "Segment":
            if choices := self.page.all(f"[aria-label={menu}] option:not(:checked)"):
                self.use(f"other {menu.lower()}", menu, choices[self.turn % len(choices)].get_attribute("value"))
        self.turn += 1


def main(session: str, memory: str = "256M", browser: str = "chromium") -> None:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "out", "report.html")
        built = measure_warm([*VATMINE, "report", session, "-o", report, "--memory", memory], Stand(report.parent))
        print(f"report: {built.status}, {built.seconds:.1f} s, {built.peak_memory // MB} MB {built.message}")
        command = [*VATMINE, "explore", session, "--memory", memory]
        with open_page(browser, folder) as page, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                clicks, address = Clicks(page), next(iter(server.stdout or ())).strip()
                for _ in range(ROUNDS):
                    clicks.open("open the report", report.as_uri())
                    clicks.round(address)
                print("explorer:", *(line for line in Path(f"/proc/{server.pid}/status").open() if "VmHWM" in line))
            finally:
                server.terminate()
    print("| action | median | most |\n| --- | --- | --- |")
    for name, each in clicks.times.items():
        print(
            f"| {name} | {statistics.median(each):.0f} ms | {max(each):.0f} ms |"
            if each
            else f"| {name} | not offered | |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
