"""Reading a whole contest from one file, and saving it."""
