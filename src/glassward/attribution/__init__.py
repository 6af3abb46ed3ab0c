"""What an intervention on each input would do to a model's output, and whether that holds up."""
