"""The expert's loop in the browser: look, correct, and see what moved."""
