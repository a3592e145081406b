"""`vatmine generate`: a subcommand for each model, with the options of its shape."""

import sys
from contextlib import nullcontext
from pathlib import Path

import click

import vatmine.generate as generators
from vatmine.errors import InputError
from vatmine.generate.shapes import SHAPES
from vatmine.options.checks import flag

_ABOUT = {
    "itemsets": ("dat", "Baskets after the IBM Quest model, a line each: damaged copies of weighted templates."),
    "sequences": ("spmf", "Sequences of events after the IBM Quest model, in SPMF's format."),
    "trees": ("trees", "Ordered trees, each a random subtree of one master tree, in Zaki's format."),
    "graphs": ("gspan", "Connected graphs joined together from weighted templates, in gSpan's format."),
}


@click.group()
def generate() -> None:
    """Write synthetic data that has frequent patterns in it.

    A seed gives the same bytes on every machine, and more records only add to the end of the same file.

    \b
    To a file:       vatmine generate itemsets --records 1000000 --seed 7 -o baskets.dat
    Denser:          vatmine generate itemsets --records 100000 -T 40 -I 10 -o dense.dat
    Through a pipe:  vatmine generate trees --records 50000 | vatmine mine - --format trees --min-support 1%
    """


def _command(model: str) -> click.Command:
    def write(records: int, seed: int, output: Path | None, **shape: float) -> None:
        from vatmine.writers.files import whole_file, writing

        if output and not output.resolve().parent.is_dir():
            raise InputError(f"{output}: its folder is missing; create it or name another")
        if output and output.suffix in (".gz", ".xz", ".bz2", ".zst"):
            raise InputError(f"{output}: the output is plain text; leave out -o and pipe it to a compressor")
        blocks = generators.generate(model, records, seed, shape)
        with whole_file(output) if output else nullcontext(sys.stdout.buffer) as file, writing(output or "the output"):
            file.writelines(blocks)
            file.flush()

    extension, about = _ABOUT[model]
    options: list[click.Parameter] = [
        click.Option(["--records"], type=int, required=True, help="How many records to write."),
        click.Option(["--seed"], default=0, show_default=True, help="Another seed gives other data of the same shape."),
        click.Option(
            ["-o", "--output"],
            type=click.Path(dir_okay=False, path_type=Path),
            help=f"The file to write, best named *.{extension}. Without it, standard output.",
        ),
    ]
    for name, option in SHAPES[model].items():
        names = [f"-{option.letter}"] * bool(option.letter) + [flag(name)]
        options.append(click.Option(names, default=option.default, show_default=True, help=option.help))
    example = f"\b\nvatmine generate {model} --records 100000 --seed 1 -o data.{extension}"
    return click.Command(model, callback=write, params=options, help=f"{about}\n\n{example}")


for _model in SHAPES:
    generate.add_command(_command(_model))
