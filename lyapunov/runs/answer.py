"""The model that a run found, as the terminal and the report show it."""

from __future__ import annotations

from collections.abc import Mapping

from solvers.units import Solution

from ..certificates.numbers import shorten

MOST_DIGITS = 6
_FIGURES = {
    "loss": "loss {:.4g}",
    "accuracy": "accuracy {:.1%}",
    "r2": "R² {:.4g}",
    "median_error": "median error {:.3g}",
}
Column = list[tuple[str, str]]  # The intercept, if there is one, and then each coefficient: its name and its digits.


def fit_text(figures: Mapping[str, float]) -> str:
    return ", ".join(_FIGURES[name].format(value) for name, value in figures.items()) + ", on the training data"


def solution_columns(solution: Solution, optimum: Solution) -> dict[str, Column]:
    """One column for each class of a multinomial model, and otherwise one with no title."""
    rows = [(name, value, optimum["coefficients"][name]) for name, value in solution["coefficients"].items()]
    if any(_by_class(solution["intercept"]).values()):
        rows.insert(0, ("intercept", solution["intercept"], optimum["intercept"]))
    columns: dict[str, Column] = {}
    for name, found, best in rows:
        for title, value in _by_class(found).items():
            columns.setdefault(title, []).append((name, converged_digits(value, _by_class(best)[title])))
    return columns


def converged_digits(value: float, best: float) -> str:
    """The digits to which both numbers round. If there are none, one digit and a bound on its error."""
    if value == best == 0:
        return "0"
    for digits in range(MOST_DIGITS, 0, -1):
        text = f"{value:#.{digits}g}"
        if text == f"{best:#.{digits}g}":
            return text.replace(".e", "e").removesuffix(".")
    text = f"{value:.1g}"
    error = abs(float(text) - best)
    return f"{text}±{float(shorten(error, 1, 1)):g}"


def _by_class(entry: float | Mapping[str, float]) -> Mapping[str, float]:
    return entry if isinstance(entry, Mapping) else {"": entry}
