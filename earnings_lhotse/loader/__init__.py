"""From prepared cuts to a training loop."""
