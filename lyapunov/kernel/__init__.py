"""Traces a step on symbolic vectors, and checks one inequality about it."""
