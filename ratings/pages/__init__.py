"""The public pages: thin views over `ratings.public`."""
