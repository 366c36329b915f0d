"""What happened: players, categories, matches and contests."""
