"""From an experiment to one page that works offline."""
