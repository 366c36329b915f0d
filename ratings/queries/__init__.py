"""What visitors may know. Pages and the API read ratings through here, and nowhere else."""
