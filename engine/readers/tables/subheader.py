"""A row below the header that is no record: a rule, as Markdown draws one, or the columns' units."""

import re

from vatmine.readers.tables.sample import Column, Sample

RULE = re.compile(r":?-{2,}:?|:-+:?|-+:|={2,}")
BRACKETED = re.compile(r"\([^()]{1,20}\)|\[[^\[\]]{1,20}\]")
UNIT = re.compile(
    r"(?:in )?(?:[%#$€£¥]|eur|usd|gbp|chf|jpy|cny|inr|cad|aud|pcs|pieces|units|[mk]?g|t|lbs?|oz|[mck]?m|m?l|m?s|sec|min"
    r"|h|hours|days|months|years|°[cf]|kwh?)\.?(?:/\w+)?",
    re.IGNORECASE,
)


def _gives_unit(column: Column) -> bool:
    """Its name is the cell in question."""
    if column.name in column.distinct:
        return False
    if column.is_numeric:
        return bool(BRACKETED.fullmatch(column.name) or UNIT.fullmatch(column.name))
    is_remark = BRACKETED.fullmatch(column.name) and not any(cell[0] in "([" for cell in column.distinct)
    return bool(is_remark) or column.name == "-"


def subheader(rows: list[list[str]]) -> str | None:
    """What the first of the rows below a header is, if it evidently is no record."""
    if len(rows) < 2 or not (cells := list(filter(None, rows[0]))):
        return None
    if all(map(RULE.fullmatch, cells)):
        return None if any(cell in row for row in rows[1:] for cell in cells) else "a rule"
    if not all(cell == "-" or BRACKETED.fullmatch(cell) or UNIT.fullmatch(cell) for cell in cells):
        return None
    columns = [column for column in Sample(rows[0], rows[1:]).columns if column.name]
    is_units = all(map(_gives_unit, columns)) and any(column.is_numeric for column in columns)
    return "the columns' units" if is_units else None
