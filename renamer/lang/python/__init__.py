"""Python: scopes, imports and aliases."""
