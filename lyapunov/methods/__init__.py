"""The built-in updates, and the formulas of their hand proofs."""
