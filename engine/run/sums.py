"""The sums that a run's patterns have: their names as columns of a log, and what the kernels need to know of them."""

import math
from fractions import Fraction

import numpy as np

from vatmine.errors import InputError
from vatmine.options import targets
from vatmine.options.labels import order_key, text_of
from vatmine.options.query import Query
from vatmine.run.run import Run
from vatmine.storage.session.dataset import Dataset
from vatmine.vat.decimals import LIMB
from vatmine.vat.search import summing
from vatmine.vat.search.summing import ANY_VALUE, Summing

BY_CLASS, BY_LIMB = "count_", "outcome_"  # and then the name of a class, or the number of a limb
MEASURES = {
    targets.WRACC: summing.WRACC,
    targets.CHI_SQUARE: summing.CHI_SQUARE,
    targets.P_VALUE: summing.P_VALUE,
    targets.LOG_P: summing.P_VALUE,
    targets.IMPACT: summing.IMPACT,
    targets.VALUE: summing.BY_VALUE,
}
CLASSES_NAMED = 12


def is_valued(run: Run) -> bool:
    return run.data.facts.has_values and run.kind.has_value


def least_units(run: Run, least: Fraction | None) -> int:
    """The least value that passes, as values are summed."""
    units = ANY_VALUE if least is None else math.ceil(least * 10**run.data.facts.value_places)
    return max(ANY_VALUE, min(units, -ANY_VALUE))


def prunes_by_value(run: Run) -> bool:
    query = run.query
    return query.min_value is not None or (query.column == targets.VALUE and is_ranked_by_bound(query, run.data))


def check_values(run: Run) -> None:
    query = run.query
    if query.min_value is not None and not is_valued(run):
        raise no_values()
    needs_bounds = query.min_value is not None or (prunes_by_value(run) and not query.has_threshold)
    if needs_bounds and (query.colossal or query.algorithm != "auto"):
        option = "--colossal" if query.colossal else f"--algorithm {query.algorithm}"
        raise InputError(f"{option} cannot search by value; leave it out")


def no_values() -> InputError:
    return InputError("--min-value needs values of itemsets; read them with --id, --item and --value COL")


def class_columns(run: Run) -> list[str]:
    return [BY_CLASS + text_of(name) for name in run.data.class_names]


def limb_columns(run: Run) -> list[str]:
    return [f"{BY_LIMB}{limb}" for limb in range(run.data.facts.outcome_limbs)]


def sum_columns(run: Run) -> tuple[str, ...]:
    """In the order in which a search reports them."""
    return (*[targets.VALUE] * is_valued(run), *class_columns(run), *limb_columns(run))


def class_order(run: Run) -> list[int]:
    """The data's classes in order of name."""
    names = run.data.class_names
    return sorted(range(len(names)), key=lambda number: order_key(names[number]))


def in_target(run: Run) -> np.ndarray:
    """A mark for each class. Without a target the first stands in, as chi-square is the same for either of two."""
    names, target = run.data.class_names, run.query.target_class
    return np.arange(len(names)) == 0 if target is None else np.array([text_of(name) == target for name in names], bool)


def check_target(run: Run) -> None:
    """Refuse a target that no record has, and an order that needs a target or an outcome that is not there."""
    measure = MEASURES.get(str(run.query.column).replace("-", "_"))
    if measure in (summing.WRACC, summing.P_VALUE) and run.query.target_class is None:
        raise InputError(f"--sort-by {run.query.column} needs a target; name a class with --target-class")
    if measure == summing.IMPACT and not run.data.facts.outcome_limbs:
        raise InputError("--sort-by impact needs an outcome; name a column of numbers with --outcome")
    if run.query.target_class is None or in_target(run).any():
        return
    if not run.data.class_names:
        raise InputError("--target-class needs records with classes; read them with --class COL or --classes FILE")
    names = [repr(text_of(run.data.class_names[number])) for number in class_order(run)]
    rest = f" and {len(names) - CLASSES_NAMED:,} more" if len(names) > CLASSES_NAMED else ""
    raise InputError(
        f"no record has the class {run.query.target_class!r};"
        f" give --target-class one of {', '.join(names[:CLASSES_NAMED])}{rest}"
    )


def has_two_sides(query: Query, data: Dataset) -> bool:
    """Whether a record is in the target class or not, so that chi-square has a bound."""
    return query.target_class is not None or len(data.class_names) <= 2


def is_ranked_by_bound(query: Query, data: Dataset) -> bool:
    """Whether a top is asked for, by a measure that can prune.

    Maximal patterns are so among all the frequent ones, and all of those count as tests.
    """
    column = str(query.column).replace("-", "_")
    has_bound = column in MEASURES and (column != targets.CHI_SQUARE or has_two_sides(query, data))
    return bool(query.top) and has_bound and query.only != "maximal" and query.max_p is None


def summing_of(run: Run, column: str | None = None) -> Summing:
    """The run's sums, and the measure of this column."""
    facts, total = run.data.facts, run.data.facts.outcome_total
    measure = MEASURES.get(column or "", summing.UNRANKED)
    marks = in_target(run)
    limbs = range(facts.outcome_limbs + 2)
    return Summing(
        records=facts.records,
        classes=len(facts.classes),
        limbs=facts.outcome_limbs,
        valued=is_valued(run),
        measure=measure,
        target=int(marks.argmax()) if facts.classes else 0,
        targets=int(np.dot(facts.class_sizes, marks)),
        outcome_total=tuple(abs(total) // LIMB**limb % LIMB * (-1 if total < 0 else 1) for limb in limbs),
        least_value=least_units(run, run.query.min_value),
        unit=10.0**facts.outcome_places,
    )
