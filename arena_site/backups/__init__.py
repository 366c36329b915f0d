"""The whole site in one file, which any later release opens on either database."""
