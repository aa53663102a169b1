"""Numerical evidence: runs, exact moments and counterexamples. Nothing here is trusted."""
