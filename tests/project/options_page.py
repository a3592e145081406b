"""Write docs/options.md from the options' one definition: `python tests/project/options_page.py`."""

from collections import defaultdict
from pathlib import Path

import click

from vatmine.cli import vatmine

PAGE = Path(__file__).parents[2] / "docs" / "options.md"
INTRODUCTION = """# Every option

This page is generated from the definitions that also give `--help` and the Python keywords. A keyword is its flag with
`_` for `-`. [reference.md](reference.md) has the details.
"""


def commands():
    context = click.Context(vatmine)
    return {name: vatmine.get_command(context, name) for name in vatmine.list_commands(context)}


def text():
    sections = defaultdict(lambda: defaultdict(list))
    for name, command in commands().items():
        for flag in command.params:
            if hasattr(flag, "section") and not flag.hidden:
                spelled = " ".join([", ".join(flag.opts + flag.secondary_opts), flag.metavar or ""]).strip()
                sections[flag.section][spelled, flag.help].append(name)
    lines = [INTRODUCTION]
    for section, rows in sections.items():
        lines += [f"## {section}", "", "| option | | commands |", "|---|---|---|"]
        for (spelled, help), names in rows.items():
            cells = [f"`{spelled}`", help.replace("<", "&lt;"), ", ".join(names)]
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(text())
