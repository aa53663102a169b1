"""What is claimed of a method: one inequality for a step, the ways in which steps chain, and their obligations."""
