"""Tests a spectral certificate with small data sets of its class. Nothing here reads the proof or splits by mode."""
