"""The page of `textmine discover`."""
