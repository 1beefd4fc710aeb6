"""From text to a stream of tokens."""
