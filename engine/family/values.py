"""The column `value`. It is stored and ranked as an integer, in units of the last decimal of the data's values."""

from decimal import Decimal

import numpy as np

from vatmine.vat.jit import I64


def as_numbers(units: I64, places: int) -> np.ndarray:
    return units / float(10**places) if places else units


def as_objects(units: I64, places: int) -> list[Decimal] | list[int]:
    whole: list[int] = units.tolist()
    return [Decimal(f"{each}e-{places}") for each in whole] if places else whole
