"""The bundled ontologies, as Turtle files. They are model-written."""
