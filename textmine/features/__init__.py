"""From tokens to the sparse matrices that models see."""
