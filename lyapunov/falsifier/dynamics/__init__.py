"""Runs a method on one function, with exact expectations."""
