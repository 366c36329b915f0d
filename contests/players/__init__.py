"""Finding, merging and anonymising players."""
