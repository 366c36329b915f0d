"""Recording, correcting and voiding matches over HTTP."""
