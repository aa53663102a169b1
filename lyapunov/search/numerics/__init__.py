"""What the searches at a point, over a range and on a spectrum share. None of it knows what a proof is."""
