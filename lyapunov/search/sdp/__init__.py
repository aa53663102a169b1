"""Finds a proof at fixed parameters: from obligations to a semidefinite program, and back to exact numbers."""
