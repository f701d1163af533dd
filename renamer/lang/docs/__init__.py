"""Names in comments and documents."""
