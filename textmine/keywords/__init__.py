"""Finding a taxonomy's keywords in a stream of tokens."""
