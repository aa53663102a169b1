"""Chooses the parameters that are not pinned."""
