"""Derivations, reports and plots."""
