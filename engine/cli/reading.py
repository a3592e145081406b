"""The flags that say how input is read. Their parameters are the fields of `Reading`."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from vatmine.options.reading import FORMATS

Command = TypeVar("Command", bound=Callable[..., Any])

_OPTIONS = [
    click.option(
        "--format",
        type=click.Choice(FORMATS),
        metavar="NAME",
        help="How records are written, if the extension does not say. Tables: baskets (a record a row), long (a row "
        "an item), onehot (a column an item), table (each cell is column=value). Others: fimi, spmf, quest, trees, "
        "gspan, arff, xml, newick, smiles.",
    ),
    click.option(
        "--id",
        multiple=True,
        metavar="COL",
        help="Rows that agree here are one record. Repeat for a key of several columns.",
    ),
    click.option(
        "--item",
        multiple=True,
        metavar="COL",
        help="The column of items, or of edge labels. Without --id, each cell is a list.",
    ),
    click.option(
        "--time",
        multiple=True,
        metavar="COL",
        help="Numbers or dates that order a record's rows. Repeat for date and hour.",
    ),
    click.option("--time-format", metavar="FORMAT", help="How dates are spelled, as for strptime: %d/%m/%Y."),
    click.option("--source", metavar="COL", help="In an edge list, the vertex that an edge leaves."),
    click.option("--target", metavar="COL", help="In an edge list, the vertex that an edge enters."),
    click.option(
        "--missing", multiple=True, metavar="TOKEN", help="A value that means no item, such as NA. Repeatable."
    ),
    click.option("--ignore", multiple=True, metavar="COL", help="A column that holds no items. Repeatable."),
    click.option(
        "--where",
        multiple=True,
        metavar="TEST",
        help="Keep only rows that pass, as in 'Quantity>0' or 'Country=France'. Repeatable.",
    ),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether the first row names the columns. Without it they are 1, 2, 3.",
    ),
    click.option("--delimiter", metavar="CHAR", help="What separates cells, if that is not evident: ';', tab."),
    click.option("--item-separator", metavar="CHAR", help="What separates the items of a list in one cell."),
    click.option("--encoding", metavar="NAME", help="For text that is not UTF-8: cp1252, latin-1, utf-16."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several."),
    click.option("--record", metavar="TAG", help="In XML, the element that is a record. By default a file is one."),
    click.option("--map", metavar="FILE", help="An XML or TOML file of column roles, bins, groups and a taxonomy."),
    click.option(
        "--query", metavar="SQL", help="The rows to read when INPUT is a database URL, such as sqlite:///shop.db."
    ),
    click.option("--class", "class_", metavar="COL", help="Count each pattern by the class in this column."),
    click.option("--classes", metavar="FILE", help="Count each pattern by class: a class a line, in record order."),
]


def reading_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
