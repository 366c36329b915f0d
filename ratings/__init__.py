"""What the results mean: rules, the ledger, its replay, boards and profiles."""
