"""Backtests of stored categories, and adopting the rules that tuning finds."""
