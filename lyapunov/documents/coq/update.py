"""The state of a method and its step, from the plain description of the step."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import mul
from typing import cast

import sympy

from ...guarantees.claim import Claim
from ...language.numbers import Number
from ...language.oracle import STATE, TABLE, H, Shape
from ...language.step import Combination, Operation, Path, Replay
from ..symbolic_step import step_in
from .errors import not_covered
from .oracle import Function
from .syntax import Coefficient, Form, Phrase, Vector, spelled
from .tables import WrittenTable

State = dict[str, Vector | WrittenTable]
Naming = Callable[[Vector], Vector]


@dataclass(frozen=True)
class Coin:
    chance: Coefficient
    heads: Tree
    tails: Tree


Tree = Coin | State


class Update:
    """`numbers` are the parameters and constants by name. The step keeps those names unless it branches on one."""

    def __init__(self, claim: Claim, numbers: Mapping[str, Coefficient], scale: Coefficient | None = None) -> None:
        self.method = claim.method
        self.rows = numbers.get("n", Coefficient.of(1))
        self._numbers = {sympy.Symbol(name): number for name, number in numbers.items()}
        symbols = {symbol.name: symbol for symbol in self._numbers}
        if scale:
            t = sympy.Dummy()
            self._numbers[t] = scale
            symbols |= {name: t * symbols[name] for name in self.method.steps}
        self.step = step_in(symbols, claim)
        for path in self.step.paths:
            for operation in path.operations:
                if not (operation.is_gradient or operation.operator in (STATE, TABLE, H)):
                    raise not_covered(f"this operation of {operation.operator.symbol}")

    def coefficient(self, number: Number) -> Coefficient:
        if not isinstance(number, sympy.Expr):
            return Coefficient.of(number)
        if number.is_Symbol:
            return self._numbers[number]
        if number.is_Rational:
            return Coefficient.of(Fraction(number.p, number.q))
        if number.is_Add:
            terms = sorted(number.as_ordered_terms(), key=_is_negative)
            total = self.coefficient(terms[0])
            for term in terms[1:]:
                total = total - self.coefficient(-term) if _is_negative(term) else total + self.coefficient(term)
            return total
        if _is_negative(number):
            return -self.coefficient(-number)
        top, bottom = sympy.fraction(number)
        if bottom != 1:
            return self.coefficient(top) / self.coefficient(bottom)
        if number.is_Mul:
            return reduce(mul, map(self.coefficient, number.as_ordered_factors()))
        if not (number.is_Pow and number.exp.is_Integer):
            raise not_covered(f"the coefficient {number}")
        return reduce(mul, [self.coefficient(number.base)] * int(number.exp))

    def combination(self, parts: Sequence[tuple[Vector, Number]], block: str) -> Vector:
        """Vectors that share a coefficient, up to its sign, are bracketed: x − η(u − v + w)."""
        groups: dict[Number, list[tuple[Vector, bool]]] = {}
        for vector, number in (part for part in parts if part[1] != 0):
            negative = _is_negative(number)
            groups.setdefault(-number if negative else number, []).append((vector, negative))
        terms = []
        for size, members in groups.items():
            first_negative = members[0][1]
            inner = _signed_sum([(vector, negative != first_negative) for vector, negative in members])
            terms.append((inner if size == 1 else inner * self.coefficient(size), first_negative))
        return _signed_sum(terms) if terms else Vector.zero(block)

    def arbitrary_state(self, f: Function, names: Mapping[str, Phrase]) -> State:
        """As in the kernel, a position is measured from the optimum, and any other vector from its value at a start."""
        slots, state = self.step.state, State()
        for name in sorted(slots, key=lambda name: not slots[name].is_position):
            slot, sort = slots[name], slots[name].block.upper()
            if slot.is_table:
                shift = self.coefficient(slot.shift) if slot.shift != 0 else None
                state[name] = WrittenTable(f, slot.block, shift, self.rows, spelled(f"nat -> {sort}", names[name]))
            else:
                start = _Replay(self, self.step.start, f, state)
                fresh = (
                    f.optimum_of(slot.block)
                    if slot.is_position
                    else start.vector(self.step.start.result[name], slot.block)
                )
                state[name] = f.unknowns.vector(spelled(sort, names[name]), origin=fresh if fresh.parts else None)
        return {name: state[name] for name in slots}

    def begun(self, path: Path, f: Function, state: State) -> State:
        """The state with which a run or an epoch begins."""
        tables = cast(Mapping[str, WrittenTable], state)
        return state | cast(State, _Replay(self, path, f, state).changed(lambda name, at: tables[name].filled(at)))

    def outcomes(self, f: Function, state: State, name: Naming) -> Tree:
        """`name` may give a name to each point that the step visits."""
        paths = self.step.paths
        changes = [cast(State, _Replay(self, path, f, state, name).changed()) for path in paths]
        return self._tree([(path, state | changed) for path, changed in zip(paths, changes, strict=True)], 0)

    def _tree(self, leaves: list[tuple[Path, State]], depth: int) -> Tree:
        if len(leaves) == 1:
            return leaves[0][1]
        heads, tails = ([leaf for leaf in leaves if leaf[0].coins[depth][1] == side] for side in (True, False))
        chance = self.coefficient(leaves[0][0].coins[depth][0])
        return Coin(chance, self._tree(heads, depth + 1), self._tree(tails, depth + 1))

    def feasible_slots(self) -> list[str]:
        """The points that stay in the domain of h: each next value is the result of a prox, or another of them."""
        slots = [name for name, slot in self.step.state.items() if slot.is_position]
        while lost := [name for name in slots if not self._stays_among(name, slots)]:
            slots = [name for name in slots if name not in lost]
        return slots

    def _stays_among(self, name: str, slots: list[str]) -> bool:
        if source := self.step.state[name].source:
            return source in slots
        for path in self.step.paths:
            if (parts := path.result.get(name)) is not None:
                if len(parts) != 1 or parts[0][1] != 1:
                    return False
                operation = path.operations[parts[0][0]]
                if operation.operator != H and not (operation.operator == STATE and operation.name in slots):
                    return False
        return True


class _Replay(Replay[Vector]):
    def __init__(self, update: Update, path: Path, f: Function, state: State, name: Naming = lambda v: v) -> None:
        super().__init__(path, f, state, [f.component(time + 1) for time in range(path.samples)])
        self._update, self._function, self._name = update, f, name

    def vector(self, parts: Combination, block: str | None) -> Vector:
        return self._name(self._unnamed(parts, block or "x"))

    def _unnamed(self, parts: Combination, block: str) -> Vector:
        return self._update.combination([(self.output(index), number) for index, number in parts], block)

    def _perform(self, operation: Operation) -> Vector:
        if (operation.shape, operation.operator) != (Shape.BACKWARD, H):
            return super()._perform(operation)
        argument, step = self._unnamed(operation.at[0], operation.block), self._update.coefficient(operation.step)
        return self._name(self._function.proximal(operation.block, argument, step))


def expected(tree: Tree, value: Callable[[State], Form]) -> Form:
    """The mean over the coins."""
    if isinstance(tree, Coin):
        return expected(tree.heads, value) * tree.chance + expected(tree.tails, value) * (1 - tree.chance)
    return value(tree)


def _is_negative(number: Number) -> bool:
    if isinstance(number, sympy.Expr):
        return not number.is_Add and bool(number.could_extract_minus_sign())
    return isinstance(number, int | Fraction) and number < 0


def _signed_sum(terms: list[tuple[Vector, bool]]) -> Vector:
    (total, negative), *rest = sorted(terms, key=lambda term: term[1]) if terms[0][1] else terms
    total = -total if negative else total
    for vector, negative in rest:
        total = total - vector if negative else total + vector
    return total
