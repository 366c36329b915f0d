"""Seasons: each one's matches rated alone, and the board kept until something retires it."""
