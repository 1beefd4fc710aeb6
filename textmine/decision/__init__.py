"""From scores to calibrated confidence, and from confidence to the labels that are given."""
