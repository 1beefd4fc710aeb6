"""From documents to the blocks that models see."""
