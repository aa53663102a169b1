"""Proofs as a paper gives them: a user's lemmas and recursions, and the two that are built in."""
