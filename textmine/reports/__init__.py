"""The pages that work offline: the report of a run, and the summary of predictions."""
