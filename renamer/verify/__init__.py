"""Building a project before and after a rename, and comparing the generated code."""
