"""Starting, pairing, recording and finishing a contest. Ratings arrive as plain numbers."""
