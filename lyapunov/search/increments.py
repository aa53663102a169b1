"""Rewrites forms, exactly, so that each vector or value near another is that one plus an increment.

Large terms then cancel in fractions, before a float is made of anything.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import lcm

from ..guarantees.claim import Claim
from ..kernel.algebra import Atom, Form, Value, Vector, orthogonal
from ..kernel.domains import Polynomial
from ..language.declarations import Direction
from .sizes import Sizes, magnitude

Item = Atom | Value
Key = Value | tuple[Atom, Atom]
NEAR = 0.3


def moves_with_steps(item: Item) -> bool:
    """Whether it is taken at a point that depends on the scale of diminishing steps."""
    return any(isinstance(c, Polynomial) for vector in item.at for c in vector.terms.values())


class Increments:
    """An item stands for its own increment. `line[item]` lists the increments that add up to it."""

    def __init__(self, claim: Claim, sizes: Sizes, forms: Iterable[Form]) -> None:
        self._claim, self._sizes = claim, sizes
        keys = dict.fromkeys(key for form in forms for key in form.terms)
        atoms = {atom for key in keys if isinstance(key, tuple) for atom in key}
        self.line: dict[Item, tuple[Item, ...]] = {}
        self.size: dict[Item, float] = {}
        self._rewritten: dict[int, tuple[Form, dict[Key, Fraction]]] = {}
        iterates = claim.method.iterates.values()
        for atom in sorted(atoms, key=lambda a: (a.kind != "state", a.name not in iterates, a.time, a.index)):
            self._place(atom)
        for value in claim.trace.space.values.values():
            if value in keys:
                self._place(value)

    def _place(self, item: Item) -> None:
        whole = self._sizes.whole(item)
        changes = [(self._change(item, other), other) for other in self.line if self._may_follow(item, other)]
        change, parent = min(changes, key=lambda pair: pair[0], default=(whole, None))
        # Only differences of noise are bounded, and of points translation leaves nothing else.
        if parent is not None and (item.kind in ("state", "noise") or change < NEAR * whole or moves_with_steps(item)):
            self.line[item], self.size[item] = (*self.line[parent], item), change or whole
        else:
            self.line[item], self.size[item] = (item,), whole

    def _may_follow(self, item: Item, other: Item) -> bool:
        method = self._claim.method
        if isinstance(item, Value) or isinstance(other, Value):
            return item.kind == other.kind
        if (item.kind, item.block) != (other.kind, other.block):
            return False
        if item.kind == "state":
            return other.name == method.iterates[item.block] and not isinstance(method.state[item.name], Direction)
        if item.kind == "noise":
            return item.time == other.time and "variance" not in self._claim.setting.names
        return bool(item.at)

    def _change(self, item: Item, other: Item) -> float:
        if isinstance(item, Atom) and item.kind == "state":
            return self._sizes.lag(item.name)
        return self._sizes.change(item, {a.block: self._length(a - b) for a, b in zip(item.at, other.at, strict=True)})

    def _length(self, vector: Vector) -> tuple[float, float]:
        """Roughly the length of its mean, and its root mean square."""
        total: dict[Item, Fraction] = {}
        for atom, c in vector.terms.items():
            for part in self.line.get(atom, (atom,)):
                total[part] = total.get(part, 0) + c
        lengths = {a: magnitude(c) * (self.size.get(a) or self._sizes.whole(a)) for a, c in total.items()}
        return sum(size for a, size in lengths.items() if not getattr(a, "centred", False)), sum(lengths.values())

    def rewrite(self, form: Form) -> dict[Key, Fraction]:
        if id(form) not in self._rewritten:
            # Integers over one denominator, because this is where the search spends its time.
            common = lcm(*(c.denominator for c in form.terms.values()))
            total: dict = {}
            for key, c in form.terms.items():
                numerator = c.numerator * (common // c.denominator)
                for part in self._pairs(*key) if isinstance(key, tuple) else self.line[key]:
                    total[part] = total.get(part, 0) + numerator
            self._rewritten[id(form)] = form, {key: Fraction(c, common) for key, c in total.items() if c}
        return self._rewritten[id(form)][1]

    def _pairs(self, first: Atom, second: Atom) -> list[tuple[Atom, Atom]]:
        pairs: list = [(a, b) for a in self.line[first] for b in self.line[second]]
        return [(a, b) if a.index <= b.index else (b, a) for a, b in pairs if not orthogonal(a, b)]

    def unit(self, key: Key) -> float:
        """What a coefficient is multiplied by to give an entry of the scaled matrix."""
        if isinstance(key, tuple):
            return self.size[key[0]] * self.size[key[1]] / (1 if key[0] is key[1] else 2)
        return self.size[key]
