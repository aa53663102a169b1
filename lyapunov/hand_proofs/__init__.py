"""sympy as a number domain: the hand proofs for all parameter values, and the complexity theorems."""
