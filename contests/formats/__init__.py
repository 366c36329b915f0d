"""Pairing, scoring and ranking for contests. Entrants are plain integers; nothing needs Django."""
