"""Counterexamples that were saved in formats 1 and 2 replay, with the same two sides."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from fixtures.own_methods import nesterov

import lyapunov
from lyapunov.checker.reading import FORMAT

FILES = sorted((Path(__file__).parents[1] / "fixtures").glob("counterexamples-*/*.json"))


def doubling(f, x):
    return 4 * f.gap(x), f.gap(2 * x - f.optimum)


SUPPLIED = {"claim-own-nesterov": {"method": nesterov}, "bound-doubling": {"bound": doubling}}


def side(saved):
    return float(Fraction(saved["low"] if isinstance(saved, dict) else saved))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_it_replays_and_is_saved_again_as_it_was(path):
    saved = json.loads(path.read_bytes())
    again = lyapunov.falsify(path, **SUPPLIED.get(path.stem, {})).counterexample.to_json()
    assert again["format"] == FORMAT
    for part in saved.keys() - {"format", "sides", "refutes"}:
        assert again[part] == saved[part]
    for name, value in saved["sides"].items():
        assert side(again["sides"][name]) == pytest.approx(side(value), rel=1e-9)
