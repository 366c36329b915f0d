"""The rating arithmetic, free of Django. docs/rating-rules.md states the rules it follows."""
