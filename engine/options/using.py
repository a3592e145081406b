"""Rules and patterns in use on other data."""

from typing import Any

from vatmine.options.option import Option, Options, options, whole


@options
class Testing(Options):
    section = "Other data"

    test: Option[Any, Any] = Option(
        "INPUT", "Add each row's figures in this other data, which is read as the mined data was."
    )


@options
class Recommending(Options):
    section = "Recommendations"

    k: Option[int, int] = whole(
        "K", "Give each record up to K labels; 10 by default.", default=10, flags=("-k",), is_common=True
    )
