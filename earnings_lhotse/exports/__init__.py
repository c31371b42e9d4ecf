"""A prepared folder in other tools' formats. Everything here reads the cuts, and needs no model."""
