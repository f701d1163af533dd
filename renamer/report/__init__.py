"""A plan as a patch, text, JSON or HTML."""
