"""From samples to a table of CTC costs: the models, and the windows that they run in."""
