"""Exact arrays, and intervals for what is irrational or too long."""
