"""From predictions to documents and shares per label."""
