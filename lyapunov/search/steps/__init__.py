"""Finds bounds that count the steps from the start: for every k, and after a horizon."""
