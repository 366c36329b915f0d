"""Runs the fair play checks on stored categories, and keeps the review queue."""
