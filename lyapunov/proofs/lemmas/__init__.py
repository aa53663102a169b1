"""A user's own inequalities, proved for every value of their numbers."""
