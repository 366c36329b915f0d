"""The ways in: pages, the admin, the API, commands and the server."""
