"""The user's repository. Only this package writes to it."""
