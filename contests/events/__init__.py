"""Running contests: the stored side of `contests.formats`. Ratings arrive as plain numbers."""
