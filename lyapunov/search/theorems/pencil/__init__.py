"""From a theorem to one of the same order that a person can check with a pencil."""
