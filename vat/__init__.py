"""VATs, and the compiled kernels of each kind: pure functions of arrays."""

from vatmine.vat.vat import VAT, PatternID

__all__ = ["VAT", "PatternID"]
