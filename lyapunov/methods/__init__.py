"""The built-in methods, their potentials and their hand proofs."""
