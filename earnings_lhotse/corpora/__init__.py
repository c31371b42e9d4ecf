"""Readers: each turns a corpus on disk into `Source`s, and knows nothing of alignment."""
