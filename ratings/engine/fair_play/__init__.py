"""Finds results too unlikely to be honest, for a person to review."""
