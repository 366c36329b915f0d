"""Running the site: the web server, the worker, middleware and the health check."""
