"""The read API. It prints what the pages print, from the same readers."""
