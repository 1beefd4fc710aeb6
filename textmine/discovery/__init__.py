"""The topics of an archive that has no labels."""
