"""`near 9`: a decreasing criterion of the exact distance from a target."""

from dataclasses import dataclass
from decimal import MAX_PREC, Context, Decimal

_EXACT = Context(prec=MAX_PREC)


@dataclass(frozen=True, slots=True)
class Near:
    target: Decimal
    low: float
    high: float
    """The range in the user's own values. The criterion's is that of their distances."""

    def offset(self, value: str | float) -> Decimal:
        """How far a value is above the target. A float stands for its shortest decimal."""
        return _EXACT.subtract(Decimal(str(value)), self.target)

    def value(self, offset: str | float) -> Decimal:
        return _EXACT.add(self.target, Decimal(str(offset)))

    def beside(self, distance: float, *, is_below: bool) -> float:
        """The value at a distance: on the given side, unless only the other is within the range."""
        offset = -distance if is_below else distance
        first, other = float(self.value(offset)), float(self.value(-offset))
        is_forced = not self.low <= first <= self.high and self.low <= other <= self.high
        return other if is_forced else first


def distance_range(lowest: float, highest: float) -> tuple[float, float]:
    """Of the values between two offsets."""
    return max(0.0, lowest, -highest), max(abs(lowest), abs(highest))
