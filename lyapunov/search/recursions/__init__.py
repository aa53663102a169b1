"""Tunes the parameters of a hand proof, and makes a claim of it."""
