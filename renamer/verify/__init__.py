"""Builds before and after a rename, and their comparison."""
