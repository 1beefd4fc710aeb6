"""From a recipe's documents to a fitted pipeline."""
