"""Finds the multipliers and the squares of a user's lines, as formulas in their numbers."""
