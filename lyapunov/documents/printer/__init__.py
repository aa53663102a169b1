"""Numbers, names, vectors and gaps as LaTeX, and as plain text."""
