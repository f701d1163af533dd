"""Paths and macro names in build files."""
