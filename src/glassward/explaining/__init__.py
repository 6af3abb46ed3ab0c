"""What a model does, in a form that a clinician can read."""
