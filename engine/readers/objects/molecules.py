"""Molecules as graphs, through RDKit: atoms are labelled by element, and bonds as in SMILES."""

from collections.abc import Iterable, Iterator
from typing import Any

from vatmine.buffer.system import release_library_pages
from vatmine.errors import InputError, Offer, need
from vatmine.options.labels import LONGEST
from vatmine.readers.counting import Count
from vatmine.readers.objects.structures import Structure, batches_of
from vatmine.readers.source import Job, Stream
from vatmine.vat.records import Batch, Shape

BONDS = {"SINGLE": "-", "DOUBLE": "=", "TRIPLE": "#", "QUADRUPLE": "$", "AROMATIC": ":"}
OTHER_BOND = "~"
BLOCK = "$$$$"  # opens a molfile that is held in a cell, so that trimming spares its title line, which may be empty


def title_of(written: str) -> str | None:
    """That of a molfile; None for SMILES."""
    return written[len(BLOCK) :].partition("\n")[0].strip() if written.startswith(BLOCK) else None


class Molecules:
    """Reads the molecules of one input, and refuses or counts those that are not valid."""

    def __init__(self, job: Job) -> None:
        self._job, self._first_skipped = job, ""
        self._chemistry, self._base = need("rdkit.Chem", "chem"), need("rdkit.rdBase", "chem")
        release_library_pages()
        elements = self._chemistry.GetPeriodicTable()
        self._symbols = [elements.GetElementSymbol(number) for number in range(elements.GetMaxAtomicNumber() + 1)]
        self._bonds = {getattr(self._chemistry.BondType, name): sign for name, sign in BONDS.items()}
        job.molecules = True
        self.given = Count(job.parts, "given molecules")  # valid or not
        job.parts.attributes("molecules", self, "_first_skipped")

    def parsed(self, written: str) -> Any:
        """RDKit's molecule for SMILES or a molfile; None if it rejects it, or if nothing is written."""
        with self._base.BlockLogs():
            if written.startswith(BLOCK):
                return self._chemistry.MolFromMolBlock(written[len(BLOCK) :])
            if 0 < len(written) <= LONGEST and written.isascii() and written.isprintable():
                return self._chemistry.MolFromSmiles(written)
        return None

    def graph(self, molecule: Any, id: Any = None) -> Structure:
        atoms = map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))
        labels = [self._symbols[atom.GetAtomicNum()] for atom in atoms]
        made = Structure(labels, [-1] * len(labels), [-1] * len(labels), id)
        for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
            made.labels.append(self._bonds.get(bond.GetBondType(), OTHER_BOND))
            made.sources.append(bond.GetBeginAtomIdx())
            made.targets.append(bond.GetEndAtomIdx())
        return made

    def reject(self, written: Any, where: str, position: int) -> None:
        """`position` counts the valid and the invalid before it."""
        job = self._job
        if not job.reading.skip_invalid:
            title = title_of(written) if isinstance(written, str) else None
            shown = f"{written!r:.60}" if title is None else repr(title[:60]) if title else "this"
            fault = "there is no molecule" if written == "" else f"{shown} is not a valid molecule"
            raise InputError(
                f"{where}: {fault}; mend it, or leave out all such with --skip-invalid", Offer({"skip_invalid": True})
            )
        self._first_skipped = self._first_skipped or job.names.within(where)
        job.skip_invalid(position)

    def finish(self) -> None:
        if count := self._job.invalid:
            noun = "molecule" if count == 1 else "molecules"
            self._job.note(f"{count:,} invalid {noun}: skipped (the first: {self._first_skipped})")

    def _graphs(self, given: Iterable[tuple[Any, Any, str]]) -> Iterator[Structure]:
        for number, (each, id, where) in self.given.numbered(given):
            molecule = self.parsed(each.strip()) if isinstance(each, str) else each
            if hasattr(molecule, "GetBondWithIdx"):
                yield self.graph(molecule, id)
            else:
                self.reject(each, where, number - 1)

    def batches(self, parts: Iterable[Iterable[tuple[Any, Any, str]]]) -> Iterator[Batch]:
        """Of molecules or SMILES, each with its id and its place."""
        yield from batches_of(map(self._graphs, parts), self._job)
        self.finish()


def _name_of(molecule: Any) -> str | None:
    is_named = hasattr(molecule, "HasProp") and molecule.HasProp("_Name")
    return (molecule.GetProp("_Name").strip() or None) if is_named else None


def read(data: Iterable[Any], job: Job) -> Stream:
    """RDKit's molecules, with None for one that it rejected, or SMILES."""
    given = ((each, _name_of(each), f"{job.name}, record {number}") for number, each in enumerate(data, 1))
    return Shape.GRAPH, Molecules(job).batches([given])
