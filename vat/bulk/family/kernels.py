"""The kernels of this package in the groups that are compiled together."""

import functools
from typing import Any

from vatmine.vat.bulk import sort
from vatmine.vat.bulk.family import batches, codes, entries, keys, text
from vatmine.vat.jit import Kernel, prepare

Group = list[Kernel[..., Any]]
STORING: Group = [entries.survey, entries.tally_entries, batches.unfold, batches.pack, codes.gather_codes]
WRITING: Group = [text.write_rows, text.write_sets]
ORDERING: Group = [keys.write_keys, keys.read_keys, keys.mark_up_to, entries.find_floors, *sort.KERNELS]
PAIRING: Group = [codes.split_pairs, codes.make_pairs, codes.find_leaders, codes.mark_holding]


@functools.cache
def prepare_reading() -> None:
    """Load what any query may need. Calling it early keeps the compiler's memory apart from the query's."""
    prepare([*STORING, *ORDERING, *PAIRING])
