"""Finds parameters and proofs in floating point. Nothing here is trusted: it only proposes claims to the checker."""
