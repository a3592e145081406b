"""The class that patterns are to tell from the rest, and the measures whose best can be found with no threshold."""

from vatmine.options.labels import spell, text_of
from vatmine.options.option import Option, Options, options

WRACC, CHI_SQUARE, P_VALUE, LOG_P, IMPACT, VALUE = "wracc", "chi_square", "p_value", "log10_p", "impact", "value"
BOUNDED = (WRACC, CHI_SQUARE, P_VALUE, LOG_P, IMPACT, VALUE)


@options
class Target(Options):
    section = "Targets"

    target_class: Option[object, str | None] = Option(
        "VALUE",
        "With --class or --classes, find the patterns that go with this class; by default, best first by wracc.",
        lambda value, _: text_of(spell(value)),
        is_common=True,
    )
