"""From a recipe to measured results."""
