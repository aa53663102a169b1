"""The proof checker. It imports nothing but the standard library."""
