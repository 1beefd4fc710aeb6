"""From files to batches of documents, and from predictions back to files."""
