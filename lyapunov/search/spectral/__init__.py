"""Tunes a method on a spectrum in floats, finds the weights of its proof, and rounds them."""
