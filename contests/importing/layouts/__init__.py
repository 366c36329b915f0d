"""One module for each way of laying results out in a table."""
