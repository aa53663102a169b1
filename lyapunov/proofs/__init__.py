"""The kinds of proof. Each decides whether a claim follows."""
