"""Transcripts: their tokens, their sentences, and how they are said and written out."""
