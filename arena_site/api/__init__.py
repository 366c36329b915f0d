"""The JSON API, by subject. It reads what the pages read, and writes through `record_match`."""
