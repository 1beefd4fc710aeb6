"""The REST API of a pipeline: its own calls, and Annif's."""
