"""An option is one line in a dataclass of `Options`. That line gives its keyword, its flag, its check and its help."""

import inspect
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Concatenate, Generic, ParamSpec, Self, TypeVar, dataclass_transform

from vatmine.options import checks

Given = TypeVar("Given")
Held = TypeVar("Held")
First = TypeVar("First")
Result = TypeVar("Result")
Keywords = ParamSpec("Keywords")

Number = float | str | Fraction
Folder = str | PathLike[str]


def _as_given(value: Any, _name: str) -> Any:
    return value


@dataclass(eq=False, repr=False)
class Option(Generic[Given, Held]):
    """It takes a `Given`, or None for its default, and holds a `Held`."""

    metavar: str  # empty for a switch
    help: str
    check: Callable[[Any, str], Any] = _as_given
    default: Any = None
    parse: Callable[[str], Any] = str  # from the command line
    repeats: bool = False
    is_common: bool = False  # `--help` lists it first
    has_flag: bool = True
    flags: tuple[str, ...] = ()  # if its name does not give them

    def __set_name__(self, owner: "type[Options]", name: str) -> None:
        self.name, self.section = name, owner.section
        self.flags = self.flags or (checks.flag(name),)

    def __set__(self, holder: object, value: Given | None) -> None:
        is_default = value is None or value is self.default
        vars(holder)[self.name] = self.default if is_default else self.check(value, self.name)

    @property
    def keyword_help(self) -> str:
        return " ".join(word[2:].replace("-", "_") if word.startswith("--") else word for word in self.help.split())

    if TYPE_CHECKING:  # at run time the holder's own value is found first

        def __get__(self, holder: object, owner: type | None = None) -> Held: ...


Switch = Option[bool, bool]
Whole = Option[int, int | None]
Text = Option[str, str | None]
Labels = Option[Hashable | Iterable[Hashable], tuple[Hashable, ...]]


def switch(help: str, **more: Any) -> Switch:
    return Option("", help, lambda value, _: bool(value), default=False, **more)


def whole(metavar: str, help: str, least: int = 1, **more: Any) -> Option[int, Any]:
    return Option(metavar, help, lambda value, name: checks.whole(value, name, least), parse=int, **more)


def text(metavar: str, help: str, **more: Any) -> Text:
    return Option(metavar, help, lambda value, _: str(value), **more)


def choice(choices: Sequence[str], help: str, metavar: str = "", **more: Any) -> Option[str, Any]:
    return Option(metavar or "|".join(choices), help, lambda value, name: checks.one_of(value, name, choices), **more)


def labels(help: str, **more: Any) -> Labels:
    return Option("LABEL", help, checks.labels, default=(), repeats=True, **more)


def refuse_unknown(names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        import difflib

        nearest = "".join(f"; did you mean {each!r}?" for each in difflib.get_close_matches(name, known, 1))
        raise TypeError(f"unexpected keyword argument {name!r}{nearest}")


def _declared(holder: type[Result], kw_only: bool) -> type[Result]:
    """A dataclass, but with the methods of `Options`: generating some for each class would slow every start."""
    holder.__doc__ = holder.__doc__ or "Options."  # or else dataclasses would work one out
    return dataclass(init=False, eq=False, repr=False, match_args=False, kw_only=kw_only)(holder)


@dataclass_transform(kw_only_default=True)
def options(holder: type[Result]) -> type[Result]:
    """Declare a class of options."""
    return _declared(holder, kw_only=True)


@dataclass_transform()
def leading_options(holder: type[Result]) -> type[Result]:
    """Declare a class of options that may also be given without their keywords."""
    return _declared(holder, kw_only=False)


@options
class Options:
    section: ClassVar[str]  # its heading in `--help`

    if not TYPE_CHECKING:

        def __init__(self, *leading, **given):
            given |= zip([field.name for field in fields(self) if not field.kw_only], leading, strict=False)
            refuse_unknown(given.keys() - self.names(), self.names())
            for name in self.names():
                setattr(self, name, given.get(name))
            self.__post_init__()

    def __post_init__(self) -> None:
        """Refuse options that do not go together."""

    @classmethod
    def options(cls) -> list[Option[Any, Any]]:
        return [getattr(cls, field.name) for field in fields(cls)]

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def pop(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Take this class's own out of some keywords, unchecked."""
        return {name: given.pop(name) for name in cls.names() if name in given}

    @classmethod
    def of(cls, given: dict[str, Any]) -> Self:
        return cls(**given)

    def given(self) -> dict[str, Any]:
        """Those that are not at their defaults."""
        values = ((option, getattr(self, option.name)) for option in self.options())
        return {option.name: value for option, value in values if not _is_default(value, option.default)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.given().items())})"


def _is_default(value: Any, default: Any) -> bool:
    return value is default or (type(value) is type(default) and bool(value == default))


def keywords_of(
    holder: Callable[Keywords, Options],
) -> Callable[[Callable[Concatenate[First, ...], Result]], Callable[Concatenate[First, Keywords], Result]]:
    """Show a function's `**options` as the options of a class: to editors, to type checkers and in `help`."""
    described: Any = holder

    def decorate(function: Any) -> Any:
        signature = inspect.signature(function)
        named = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
        others = [option for option in described.options() if option.name not in signature.parameters]
        keywords = [
            inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default) for each in others
        ]
        function.__signature__ = signature.replace(parameters=named + keywords)
        lines = "".join(f"\n    {option.name}: {option.keyword_help}" for option in described.options())
        function.__doc__ = f"{inspect.getdoc(function)}\n\nKeywords:{lines}"
        return function

    return decorate
