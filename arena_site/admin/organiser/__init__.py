"""The organiser's screen in the admin: one contest, run from a phone."""
