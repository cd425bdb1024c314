"""Answers from a folder as static hosts do: one URL at a time, or many files in bulk."""
