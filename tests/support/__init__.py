"""Servers and runners for the tests."""
