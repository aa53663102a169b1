"""Turns a step's operations into instructions for `interpreter.py`.

Sums stay symbolic until an oracle or the state needs the vector. The ridge's part of a sampled gradient then merges
with the other terms, and what is left of that gradient costs only the entries of its row.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial

from lyapunov.language.step import Slot

from ..description import Coefficient, value_at
from ..tables import require_room
from . import interpreter as code
from .interpreter import NO_SAMPLE, Memory, Program
from .models import BLOCKS, Model

ONE = Polynomial([1.0])


class Term(NamedTuple):
    """A vector's register, or the register of a sample's slopes."""

    source: int
    sample: int = NO_SAMPLE


@dataclass(eq=False)
class Sum:
    block: str
    terms: dict[Term, Polynomial]
    register: int | None = None  # where it is, once it has been computed

    def __add__(self, other: Sum) -> Sum:
        terms = dict(self.terms)
        for term, coefficient in other.terms.items():
            terms[term] = terms[term] + coefficient if term in terms else coefficient
        return Sum(self.block, terms)


class Assembler:
    """A `description.Machine` that writes down what it is asked. `end_routine` closes one list of instructions."""

    def __init__(self, slots: Mapping[str, Slot], widths: Mapping[str, int], model: Model, prox: bool) -> None:
        n = len(model.weights)
        self._slots, self._widths, self._n, self._ridge, self._has_prox = slots, widths, n, model.ridge, prox
        self._sizes: list[int] = [n]  # of each register, beginning with the interpreter's scratch
        # A table's mean is a vector of the state, under the table's name.
        self.registers = {name: self._allocate(widths[slot.block]) for name, slot in slots.items()}
        self.tables = {name: self._allocate_table(name) for name, slot in slots.items() if slot.kind == "table"}
        self.tilt = self._allocate(widths["x"])  # the part of the ridge's gradient that is the same everywhere
        self._constant = _held("x", self.tilt) if model.tilt.any() else self.zero("x")
        self._routines: list[tuple[int, int, int]] = []
        self._instructions: list[tuple[int, ...]] = []
        self._terms: list[tuple[Term, Polynomial]] = []
        self._slope_registers = 0
        self._gradients: Counter[str] = Counter()
        self._begin_routine()

    def keeps_slopes(self, table: str) -> bool:
        """With the ridge as its shift, an entry is a multiple of its component's direction, plus the tilt."""
        return value_at(self._slots[table].shift, 1) == self._ridge

    def state(self, name: str) -> Sum:
        return _held(self._slots[name].block, self.registers[name])

    def zero(self, block: str) -> Sum:
        return Sum(block, {})

    def times(self, coefficient: Coefficient, vector: Sum) -> Sum:
        factor = Polynomial(np.atleast_1d(coefficient))
        return Sum(vector.block, {term: factor * old for term, old in vector.terms.items()})

    def gradient(self, block: str, at: tuple[Sum, ...]) -> Sum:
        self._gradients[block] += 1
        target = self._allocate(0)  # It will point into the cache.
        self._emit(code.GRADIENT, target, block, x=self._computed(at[0]), y=self._computed(at[-1]))
        return _held(block, target)

    def draw(self) -> int:
        self._samples += 1
        return self._samples - 1

    def sampled(self, draw: int, block: str, at: tuple[Sum, ...]) -> Sum:
        x, y, target = self._computed(at[0]), self._computed(at[-1]), self._new_slopes()
        self._emit(code.SLOPES, target, block, draw, x, y)
        along_row = Sum(block, {Term(target, draw): ONE}) + self._constant
        return along_row + self.times(self._ridge, _held(block, x)) if self._ridge else along_row

    def prox(self, block: str, vector: Sum, step: Coefficient) -> Sum:
        if block != "x" or not self._has_prox:
            return vector
        target = self._combine(vector)
        self._terms.append((Term(target), Polynomial(np.atleast_1d(step))))
        self._emit(code.PROX, target, block, first=len(self._terms) - 1)
        self._fresh.add(target)
        return _held(block, target)

    def entry(self, table: str, draw: int) -> Sum:
        block = self._slots[table].block
        if self.keeps_slopes(table):
            target = self._new_slopes()
            self._emit(code.READ_SLOPE, target, block, draw, self.tables[table])
            return Sum(block, {Term(target, draw): ONE}) + self._constant
        target = self._allocate(self._widths[block])
        self._emit(code.READ_ROW, target, block, draw, self.tables[table])
        return _held(block, target)

    def mean(self, table: str) -> Sum:
        return self.state(table)

    def store(self, table: str, draw: int, entry: Sum) -> None:
        old = self.entry(table, draw)
        if self.keeps_slopes(table):
            (slope,) = (term for term in entry.terms if term.sample != NO_SAMPLE)
            entry = Sum(entry.block, {slope: ONE}) + self._constant  # The shift cancels the rest.
            self._emit(code.STORE_SLOPE, slope.source, entry.block, draw, self.tables[table])
        else:
            entry = _held(entry.block, self._combine(entry))
            self._emit(code.STORE_ROW, self._computed(entry), entry.block, draw, self.tables[table])
        self._means[table] = self.mean(table) + self.times(1 / self._n, entry + self.times(-1.0, old))

    def end_routine(self, changed: Mapping[str, Sum]) -> int:
        """Move the state, and return the routine's number. Every new vector is computed before any old one is lost."""
        moves = {}
        for name, vector in {**changed, **self._means}.items():
            source = self._computed(vector)
            if source == self.registers[name]:
                continue
            if source not in self._fresh or source in moves:
                original, source = source, self._allocate(self._widths[vector.block])
                self._emit(code.COPY, source, vector.block, x=original)
            moves[source] = name
        for source, name in moves.items():
            self._emit(code.SWAP, self.registers[name], self._slots[name].block, x=source)
        self._routines.append((self._first, len(self._instructions), self._samples))
        self._begin_routine()
        return len(self._routines) - 1

    def program(self) -> Program:
        polynomials = [coefficient.coef for _, coefficient in self._terms]
        coefficients = np.zeros((len(polynomials), max(map(len, polynomials), default=1)))
        for row, polynomial in zip(coefficients, polynomials, strict=True):
            row[: len(polynomial)] = polynomial
        return Program(
            np.array(self._routines, dtype=code.ROUTINE),
            np.array(self._instructions, dtype=code.INSTRUCTION),
            np.array([tuple(term) for term, _ in self._terms], dtype=code.TERM),
            coefficients,
        )

    def memory(self, batch: int) -> Memory:
        """All zeros. The cache has room for each gradient of a step, and for as many from the step before."""
        registers, cache, end = [], [], 0
        for stamp, size in enumerate(self._sizes):
            registers.append((end, end + size, stamp))
            end += size
        for block in sorted(2 * [*self._gradients.elements()]):
            cache.append((end, end + self._widths[block], BLOCKS[block], -1, -1, 0))
            end += self._widths[block]
        return Memory(
            np.zeros(end),
            np.array(registers, dtype=code.REGISTER),
            np.zeros((self._slope_registers, batch)),
            np.array(cache, dtype=code.CACHED),
            np.array([len(registers)]),
        )

    def _begin_routine(self) -> None:
        self._first, self._samples = len(self._instructions), 0
        self._means: dict[str, Sum] = {}
        self._fresh: set[int] = set()  # registers that this routine computes, and so may hand over to the state

    def _allocate(self, size: int) -> int:
        self._sizes.append(size)
        return len(self._sizes) - 1

    def _allocate_table(self, name: str) -> int:
        width = 1 if self.keeps_slopes(name) else self._widths[self._slots[name].block]
        require_room(self._n, width)
        return self._allocate(self._n * width)

    def _new_slopes(self) -> int:
        self._slope_registers += 1
        return self._slope_registers - 1

    def _computed(self, vector: Sum) -> int:
        if vector.register is None:
            vector.register = self._combine(vector)
            self._fresh.add(vector.register)
        return vector.register

    def _combine(self, vector: Sum) -> int:
        target, first = self._allocate(self._widths[vector.block]), len(self._terms)
        needed = [(term, coefficient) for term, coefficient in vector.terms.items() if coefficient.coef.any()]
        self._terms += sorted(needed, key=lambda pair: pair[0].sample)
        self._emit(code.COMBINE, target, vector.block, first=first)
        return target

    def _emit(
        self, what: int, target: int, block: str, sample: int = 0, x: int = 0, y: int = 0, first: int = 0
    ) -> None:
        self._instructions.append((what, target, BLOCKS[block], sample, x, y, first, len(self._terms)))


def _held(block: str, register: int) -> Sum:
    return Sum(block, {Term(register): ONE}, register)
