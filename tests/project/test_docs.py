"""Run every example in the manual: the Python blocks of a page in one namespace, and its `vatmine` commands."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import options_page
import pytest
from support import COMMAND

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def script_of(page):
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        if language == "python":
            yield block
        for line in block.replace("\\\n", " ").splitlines() if language == "sh" else []:
            if line.startswith("vatmine "):
                yield f"__import__('subprocess').run({line!r}, shell=True, check=True, stdout=-3)"


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if list(script_of(page))], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/vatmine").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    (tmp_path / "bin/vatmine").chmod(0o755)
    (tmp_path / "page.py").write_text("\n".join(script_of(page)))
    settings = os.environ | {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}", "MPLBACKEND": "agg"}
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_to_headings_find_them(page):
    links = re.findall(r"\]\(([\w/.-]*)#([\w-]+)\)", page.read_text())
    assert [link for link in links if link[1] not in anchors_of(page.parent / (link[0] or page.name))] == []


def test_each_promise_names_a_test_that_exists():
    named = re.findall(r"`(test_\w+\.py)(?:::(\w+))?`", (ROOT / "docs/reliability.md").read_text())
    assert named and all(f"def {test}" in next((ROOT / "tests").rglob(file)).read_text() for file, test in named)


def test_the_page_of_options_is_current():
    assert options_page.PAGE.read_text() == options_page.text(), "run python tests/project/options_page.py"
