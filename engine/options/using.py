"""Rules and patterns in use on other data."""

from collections.abc import Iterable
from typing import Any

from vatmine.errors import InputError
from vatmine.options.checks import LARGEST
from vatmine.options.option import Option, Options, options
from vatmine.options.reading import several


def _k(value: int, _name: str) -> int:
    if value < 1:
        raise InputError(f"-k {value} is out of range; give a whole number of at least 1")
    return min(value, LARGEST)


@options
class Testing(Options):
    section = "Other data"

    test: Option[Any, Any] = Option(
        "INPUT", "Add each row's figures in this other data, which is read as the mined data was."
    )
    test_where: Option[str | Iterable[str], tuple[str, ...]] = Option(
        "TEST",
        "Choose the rows of --test by this, in place of the mined data's --where.",
        lambda value, _: tuple(several(value)),
        default=(),
        repeats=True,
    )

    def __post_init__(self) -> None:
        if self.test_where and self.test is None:
            raise InputError("--test-where belongs with --test; add --test INPUT")

    @property
    def reading(self) -> dict[str, Any]:
        return {"where": list(self.test_where)} if self.test_where else {}


@options
class Recommending(Options):
    section = "Recommendations"

    k: Option[int, int] = Option(
        "K", "Give each record up to K labels; 10 by default.", _k, 10, int, flags=("-k",), is_common=True
    )
