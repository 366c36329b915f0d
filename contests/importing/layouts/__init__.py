"""The readers of rows: one for two sides on a row, and one for fields of any size."""
