"""The hand proofs and their complexity theorems, checked for all parameter values."""
