"""An offer as a whole command: what the user typed, with the offer's options in place of their own."""

import re
import shlex
from collections.abc import Iterator

from vatmine.errors import Offer
from vatmine.options.reading import Reading, is_url

SECRET = re.compile(r"[@?]|pass|pwd", re.IGNORECASE)


def _without(typed: list[str], flags: list[str]) -> Iterator[str]:
    switches = [
        flag for option in Reading.options() if not option.metavar for flag in "/".join(option.flags).split("/")
    ]
    words = iter(typed)
    for word in words:
        flag, equals, _ = word.partition("=")
        if flag.replace("--no-", "--") not in flags:
            yield word
        elif not equals and flag not in switches:
            next(words, None)


def whole_command(typed: list[str], offer: Offer) -> str:
    """A database's address that may hold a password is written as URL."""
    typed = ["URL" if is_url(word) and SECRET.search(word) else word for word in typed]
    end = typed.index("--") if "--" in typed else len(typed)
    return shlex.join(["vatmine", *_without(typed[:end], offer.flags), *offer.words(), *typed[end:]])
