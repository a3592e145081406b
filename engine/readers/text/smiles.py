"""SMILES files: a molecule a line, and its name."""

from collections.abc import Iterable, Iterator
from itertools import islice

from vatmine.options.labels import LONGEST
from vatmine.readers.bookmark import Bookmark
from vatmine.readers.files import TextFile, numbered_lines
from vatmine.readers.objects.molecules import Molecules
from vatmine.readers.source import Job, Stream
from vatmine.readers.text.lines import Chunk, chunks_of
from vatmine.vat.records import Shape

HEADINGS = ("smiles", "canonical_smiles")
SAMPLE = 50


def _has_names_first(lines: list[str], molecules: Molecules) -> bool:
    """Whether most lines end with a molecule, and hardly any starts with one."""
    rows = [line.split() for line in lines]
    first, last = (sum(molecules.parsed(row[place]) is not None for row in rows) for place in (0, -1))
    return 2 * last > len(rows) and 10 * first < last


def _chunks(file: TextFile, molecules: Molecules, job: Job) -> Iterator[Chunk[tuple[str, str, str]]]:
    """A molecule's id is its name, or else its SMILES."""
    head = (line for line in map(str.strip, file.head_lines()) if line and line[0] != "#")
    names_first = _has_names_first(list(islice(head, SAMPLE)), molecules)
    if names_first:
        job.note(f"{file.name}: each line is taken to be a name and then its SMILES")

    def entries(text: bytes, first: int) -> Iterator[tuple[str, str, str]]:
        for number, line in numbered_lines(text, file.name, first, LONGEST):
            written, *name = line.rsplit(None, 1)[::-1] if names_first else line.split(None, 1)
            if line[0] != "#" and written.casefold() not in HEADINGS:
                yield written, name[0] if name else written, f"{file.name}, line {number}"

    yield from chunks_of(file, entries, LONGEST, job)


def read(files: Iterable[TextFile], job: Job) -> Stream:
    molecules = Molecules(job)
    parts = Bookmark(job).in_parts((file, _chunks(file, molecules, job)) for file in files)
    return Shape.GRAPH, molecules.batches(parts)
