"""Theorems: proofs that hold for every L, μ and n in a range."""
