"""Numbers, sizes and times as people read them. They may be too large for a float."""

from decimal import Decimal

UNITS = ("bytes", "kB", "MB", "GB", "TB", "PB")
TIMES = (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60))


def rounded(number: int | Decimal) -> str:
    """To two figures."""
    short = Decimal(f"{Decimal(number):.1e}")
    return f"{short:,.0f}" if number < 10**12 else f"{short:.1e}".replace("+", "")


def in_bytes(size: int | Decimal) -> str:
    for power, unit in enumerate(UNITS):
        if size < 1000 ** (power + 1):
            return f"{Decimal(size) / 1000**power:.{int(0 < power and size < 10 * 1000**power)}f} {unit}"
    return f"{rounded(size)} bytes"


def in_time(seconds: float | Decimal) -> str:
    for unit, length in TIMES:
        if seconds >= 2 * length:
            return f"{rounded(Decimal(seconds) / length)} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
