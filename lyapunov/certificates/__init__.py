"""The certificate format, and the check that decides what is called certified."""
