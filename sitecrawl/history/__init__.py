"""Compares a run with the one before."""
