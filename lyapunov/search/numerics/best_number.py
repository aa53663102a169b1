"""The best value of one number, such as γ, at which a program still has a margin."""

from dataclasses import dataclass
from math import sqrt

from .conic import Conic, ConicSolution

MAX_SOLVES = 30
TOLERANCE = 1e-9
LEAST_MARGIN = 2e-8
NOISE = 1e-6  # a margin nearer zero than this shows nothing either way
ROUGH = 1e-3  # a precision at which a number just inside the edge still has a clear margin
RECENTRINGS = 4
RECENTRINGS_IN_DOUBT, FLOOR_IN_DOUBT = 2, 1e-4


@dataclass(frozen=True)
class Attained:
    """`solution` leaves `margin` at a number near the best one, in the frame of `conic`."""

    number: float
    solution: ConicSolution
    conic: Conic
    margin: float


@dataclass(frozen=True)
class NumberSearch:
    """Makes the number as large (`sign` 1) or as small (−1) as it can, under `limit` and within `reach` of the start.

    The number is found to a relative `precision`, with a margin of at least `least`. The frame is changed until that
    margin costs no more than the share `loss` of the number.
    """

    sign: int
    limit: float
    precision: float
    loss: float
    reach: float
    least: float = LEAST_MARGIN

    def run(self, conic: Conic, start: float, expected: float | None = None) -> Attained | None:
        """None if no number tried has the margin. Newton's method starts from any number that is `expected`."""
        inside = self.inside(conic, min(start, self.limit))
        if inside is None or self._at_end(inside.number, start):
            return inside
        if inside.solution.value < -self.sign * inside.solution.slope * self.precision and self.precision > ROUGH:
            return inside
        is_ahead = expected and self.sign * (expected - inside.number) > 0 and inside.number == start
        return self._newton(inside, expected if expected and is_ahead else self._towards_edge(inside.solution))

    def inside(self, conic: Conic, start: float) -> Attained | None:
        """A number that has the margin, in a frame that shows it clearly, and near enough the edge for Newton."""
        number, failures, recentrings, doubts = start, 0, 0, 0
        good: Attained | None = None
        bad: float | None = None
        for _ in range(MAX_SOLVES):
            last = conic.widest(number, TOLERANCE)
            failures += last is None
            if failures > 2 and good is None:
                break
            signal = max(abs(last.value), abs(last.slope)) if last else 1.0
            if last and signal < self.least / self.loss and last.value > 10 * TOLERANCE and recentrings < RECENTRINGS:
                conic, recentrings = conic.recentred(last, max(signal, 1e-5)), recentrings + 1
            elif last and last.value >= self.least:
                margin = max(self.least, min(last.value, abs(last.slope), 0.1) * self.precision / 10)
                good = Attained(number, last, conic, margin)
                is_near = -self.sign * last.slope > last.value / 3 or (bad and abs(bad / number - 1) < self.precision)
                if is_near or self._at_end(number, start) or self.reach == 1:
                    break
                number = self._towards_edge(last) if bad is None else sqrt(number * bad)
            elif good:
                if abs(number / good.number - 1) < self.precision:
                    break
                bad, number = self._bracketed(good.number, number, last)
            elif last and signal < 100 * NOISE and last.value > -NOISE and doubts < RECENTRINGS_IN_DOUBT:
                # The solver cannot tell. If there is a margin, it is in the rows that this solution leaves near zero.
                conic, doubts = conic.recentred(last, FLOOR_IN_DOUBT), doubts + 1
                number = min(number / min(3, self.reach) ** self.sign, self.limit)
            elif not 1 / self.reach < number / start < self.reach or (self.sign < 0 and number >= self.limit):
                break
            else:
                bad, number = number, self._towards_inside(last, number)
        return good

    def _bracketed(self, good: float, bad: float, last: ConicSolution | None) -> tuple[float, float]:
        """A number that has no margin, and the next to try. The margin is about concave, so its tangent gives one."""
        edge = bad * (1 + self.sign * last.value / abs(last.slope)) if last and -self.sign * last.slope > 0.01 else bad
        inside = edge * (1 - self.sign * self.precision / 2)
        is_between = self.sign * (inside - good) > 0 and abs(edge / bad - 1) > self.precision
        return (edge, inside) if is_between and self.precision >= ROUGH else (bad, sqrt(bad * good))

    def _at_end(self, number: float, start: float) -> bool:
        return number >= self.limit if self.sign > 0 else number < start / 1e12

    def _towards_edge(self, last: ConicSolution) -> float:
        stride = last.value / max(-self.sign * last.slope, last.value / 30)
        return min(last.number * (1 + stride) ** self.sign, self.limit)

    def _towards_inside(self, last: ConicSolution | None, number: float) -> float:
        factor = 10.0
        # Past the edge a degenerate potential can hold the margin near zero, and then its slope says nothing.
        if last and -self.sign * last.slope > NOISE:
            shortfall = (self.least - last.value) / abs(last.slope)
            factor = 1.3 * min(30, 1 / max(1 - shortfall, 1e-3) if self.sign > 0 else 1 + shortfall)
        return min(number / factor**self.sign, self.limit)

    def _newton(self, good: Attained, number: float) -> Attained:
        """Newton's method, kept within a bracket."""
        conic, near, margin, start = good.conic, good.solution, good.margin, good.number
        bad: float | None = None
        for _ in range(MAX_SOLVES if -self.sign * near.slope > 0 else 0):
            last = conic.furthest(near, number, self.sign, margin)
            target = last and self._newton_target(last)
            if last and target:
                near = last
                # With a slope of 1 the linearisation fits, and the error is about the square of the last change.
                fits = abs(abs(last.slope) - 1) < 1e-3
                if abs(target / number - 1) < max(self.precision, sqrt(self.precision) / 10 if fits else 0):
                    return Attained(target, near, conic, margin)
            if last and last.value >= (0 if target else 0.5):
                good = Attained(number, near, conic, margin)
                if self._at_end(number, start):
                    break
            else:
                bad = number
            if bad is None:
                number = target or min(number * 5.0**self.sign, self.limit)
                continue
            low, high = sorted((good.number, bad))
            if high / low - 1 < self.precision:
                break
            number = target if target and low < target < high else sqrt(low * high)
        return good

    def _newton_target(self, last: ConicSolution) -> float | None:
        """None where the potential has changed its shape so much that the slope, otherwise near 1, is lost."""
        steepness = -self.sign * last.slope
        if steepness < 1e-2:
            return None
        return min(last.number * min(max(1 + self.sign * last.value / steepness, 0.1), 10), self.limit)
