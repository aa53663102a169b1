"""From a file to a claim, and the check that decides what is called certified."""
