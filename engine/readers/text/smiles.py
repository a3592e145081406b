"""SMILES files: a molecule a line, and its name."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from vatmine.options.labels import LONGEST
from vatmine.readers.files import TextFile
from vatmine.readers.objects.molecules import Molecules
from vatmine.readers.objects.structures import batches_of
from vatmine.readers.source import Job, Stream
from vatmine.vat.records import Shape

HEADINGS = ("smiles", "canonical_smiles")
SAMPLE = 50


def _has_names_first(lines: list[str], molecules: Molecules) -> bool:
    """Whether most lines end with a molecule, and hardly any starts with one."""
    rows = [line.split() for line in lines]
    first, last = (sum(molecules.parsed(row[place]) is not None for row in rows) for place in (0, -1))
    return 2 * last > len(rows) and 10 * first < last


def _entries(file: TextFile, molecules: Molecules, job: Job) -> Iterator[tuple[str, str, str]]:
    """A molecule's id is its name, or else its SMILES."""
    lines = ((number, line) for number, line in file.lines(LONGEST) if line[0] != "#")
    head = list(islice(lines, SAMPLE))
    names_first = _has_names_first([line for _, line in head], molecules)
    if names_first:
        job.note(f"{file.name}: each line is taken to be a name and then its SMILES")
    for number, line in chain(head, lines):
        written, *name = line.rsplit(None, 1)[::-1] if names_first else line.split(None, 1)
        if written.casefold() not in HEADINGS:
            yield written, name[0] if name else written, f"{file.name}, line {number}"


def read(files: Iterable[TextFile], job: Job) -> Stream:
    molecules = Molecules(job)
    entries = chain.from_iterable(_entries(file, molecules, job) for file in files)
    return Shape.GRAPH, batches_of(molecules.graphs(entries), job)
