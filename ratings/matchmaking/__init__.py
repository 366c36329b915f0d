"""Suggested opponents, and fair games for a club night."""
