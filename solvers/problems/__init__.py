"""Finite sums, with their gradients, constants, optima and gaps."""
