"""Derivations, printed from the objects that the kernel checked."""
