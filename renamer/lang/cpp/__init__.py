"""C and C++: lexer, scopes, includes, guards and aliases."""
