"""The trained classifier: its predictions, its explanations and its file."""
