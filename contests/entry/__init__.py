"""The form on which a result is entered or corrected."""
