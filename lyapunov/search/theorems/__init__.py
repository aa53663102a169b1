"""Searches for theorems: formulas, and a proof that holds for every L, μ and n."""
