"""The steps of an import that need ratings too. `contests.importing` reads and stores the file."""
