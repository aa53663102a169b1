"""What is made of a checked claim: its file, its wording, its cost and its plan."""
