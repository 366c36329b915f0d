"""The site itself: settings, addresses, the API root and the server."""
