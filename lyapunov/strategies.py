"""Hypothesis strategies that draw functions of a class with exact arithmetic, for testing your own bounds."""

from .falsifier.strategies import functions, outcomes, parameters, points, states

__all__ = ["functions", "outcomes", "parameters", "points", "states"]
