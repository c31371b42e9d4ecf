"""Pronunciations, and a small model of how phones sound on 10 ms frames."""
