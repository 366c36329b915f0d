"""One module for each rating system."""
