"""Runs a method on a problem, and compares its potential with the certified bound."""
