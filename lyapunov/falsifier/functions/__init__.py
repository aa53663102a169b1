"""The families of functions on which claims are tested."""
