"""From a transcript and a model's output to word times."""
