"""Boards that leave the site: the TV, embeds, badges and cross-origin reads."""
