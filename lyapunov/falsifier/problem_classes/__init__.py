"""For each class of problems: whether a function is in it, and how to draw one that is."""
