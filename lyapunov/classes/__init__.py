"""Classes of problems: their assumptions, their constants, and the rules that follow from them."""
