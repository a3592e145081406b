"""The `min_` and `max_` keywords of `where`, one pair for each column of numbers."""

import math
from typing import Any

from vatmine.errors import InputError
from vatmine.family.columns import Columns
from vatmine.family.view import Test
from vatmine.options.checks import exact_fraction, flag
from vatmine.options.option import refuse_unknown

SHARES = ("support", "confidence", "rate", "p_value")  # how the names of columns that lie between 0 and 1 end


def _limit(value: Any, keyword: str) -> float:
    if isinstance(value, float) and math.isinf(value):
        return value
    limit = exact_fraction(value, keyword)
    if keyword.endswith(SHARES) and "growth" not in keyword and not 0 <= limit <= 1:
        raise InputError(f"{flag(keyword)} {value} is out of range; give 0 to 1, or 0% to 100%")
    if abs(limit) > 1e300:
        return math.inf if limit > 0 else -math.inf
    return float(limit)


def bound_test(columns: Columns, keyword: str, value: Any) -> Test:
    """It passes the rows whose column is at least, or at most, the value. An empty cell passes neither."""
    known = [f"{end}_{name}" for name in columns.types for end in ("min", "max")]
    refuse_unknown({keyword} - set(known), known)
    end, _, name = keyword.partition("_")
    name, limit = columns.named(name), _limit(value, keyword)
    if end == "min":
        return lambda batch: columns.column(batch, name) >= limit
    return lambda batch: columns.column(batch, name) <= limit
