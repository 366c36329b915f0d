"""The public pages: thin views over `ratings.queries`."""
