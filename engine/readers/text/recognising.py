"""Tell the format of a text file whose extension does not, from its first lines."""

import re
from itertools import islice

from vatmine.errors import InputError, Offer
from vatmine.options.reading import TABLE_OPTIONS
from vatmine.readers.files import TextFile, extension_of
from vatmine.readers.source import Job
from vatmine.readers.text.spmf_variants import variant_of
from vatmine.vat.records import Shape

HEAD_LINES = 500
FEWEST_COUNTED = 3  # lines that are unlikely to count their own words by chance
TABLES = {
    ".csv", ".tsv", ".tab", ".parquet", ".pq", ".arrow", ".feather", ".ipc", ".arrows", ".jsonl", ".ndjson", ".xlsx",
    ".xlsm", ".xls", ".arff",
}  # fmt: skip


def may_be_native(path: str, job: Job) -> bool:
    reading = job.reading
    return not (extension_of(path) in TABLES or reading.format or set(reading.given()) & {*TABLE_OPTIONS})


def _is_counted(tokens: list[str]) -> bool:
    return len(tokens) > 3 and tokens[2] == str(len(tokens) - 3)


def _counted_refusal(file: TextFile, rows: list[list[str]], job: Job) -> InputError:
    """Lines of `id time n item...` are the events of sequences if ids come again."""
    events = [", ".join(row[3:]) for row in rows if row[0] == rows[0][0]]
    offers = [
        Offer.showing({"format": "quest"}, "a line an itemset", rows[0][3:]),
        Offer.showing({"format": "fimi"}, "each word is an item", rows[0]),
    ]
    if job.wanted is Shape.EVENTS:
        offers[0] = Offer.showing({"format": "quest"}, "a line an event of its id", events, " -> ")
    elif job.wanted is None and len({row[0] for row in rows}) < len(rows):
        offers.insert(0, Offer.showing({"format": "quest", "kind": "sequence"}, "a line an event", events, " -> "))
    return InputError(f"{file.name}: each line's third number counts the rest", *offers)


def _words_refusal(file: TextFile, rows: list[list[str]]) -> InputError:
    return InputError(
        f"{file.name} can be read in several ways",
        Offer.showing({"format": "fimi"}, "blanks separate the items", rows[0]),
        Offer.showing({"format": "baskets"}, "each line is one item", [" ".join(rows[0])]),
    )


def is_spmf(file: TextFile, job: Job) -> bool:
    """Whether it has SPMF's names or utilities, which are no words to mine."""
    variant = variant_of(file, job)
    if variant.has_names or variant.has_utilities:
        job.note(f"{file.name}: read as spmf (--format)")
        return True
    return False


def check_words(file: TextFile, job: Job) -> None:
    """A .dat file holds words between blanks, but other files have that extension too."""
    rows = [line.split() for line in file.head.decode(errors="replace").splitlines()[:HEAD_LINES] if line.strip()]
    words = [row[0] for row in rows if len(row) == 1]
    for sign in ("::", ",", ";", "|") if len(words) == len(rows) else ():
        if 2 * sum(sign in word for word in words) > len(rows):
            layout = {} if sign == "::" else {"format": "baskets"}  # MovieLens writes tables so
            raise InputError(
                f"{file.name}: its lines hold {sign!r} and no blank",
                Offer.showing({"delimiter": sign} | layout, "cells", words[0].split(sign)),
                Offer.showing({"format": "fimi"}, "each line is one item", rows[0]),
            )
    if len(rows) >= FEWEST_COUNTED and all(map(_is_counted, rows)):
        job.note(f"{file.name}: each line's third number counts the rest; if it is no item, give --format quest")


def native_format(file: TextFile, job: Job) -> str | None:
    """The format of text with no telling extension; None for a table."""
    if is_spmf(file, job):
        return "spmf"
    lines = [line.strip() for line in file.head_lines() if line.strip()]
    rows = [line.split() for line in islice((line for line in lines if line[0] not in "#%@"), HEAD_LINES)]
    lines = lines[:HEAD_LINES]
    if not rows or b"\0" in file.head:
        return "fimi"  # which reports an empty or binary file
    if rows[0][:2] == ["t", "#"]:
        name = "gspan"
    elif rows[0][-1] == "-2":
        name = "spmf"
    elif lines[0][0] == "(" and job.wanted is Shape.TREE:
        name = "newick"
    elif all(map(_is_counted, rows)):
        if job.wanted is not Shape.TREE and not any("-1" in row for row in rows):
            raise _counted_refusal(file, rows, job)
        name = "trees"
    elif any(re.search("[,;|]", line) for line in lines) or lines[0][0] in "[{":
        return None
    elif (
        all(token.isdigit() for line in lines for token in line.split())
        or job.wanted is not None
        or file.name == "standard input"
    ):
        if any(" " in line and "\t" in line for line in lines):
            return None
        name = "fimi"
    elif any("\t" in line for line in lines):
        return None
    else:
        raise _words_refusal(file, rows)
    job.note(f"{file.name}: read as {name} (--format)")
    return name
