"""The ledger: replaying results into it, and reading states out of it."""
