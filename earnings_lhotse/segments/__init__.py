"""From aligned words to supervisions: where to cut, what to keep, and the account of the rest."""
