"""Hunts for functions that break a claim, in arithmetic of its own, since it tests the kernel. It is not trusted."""
