"""The web inbox and the HTTP API: they read requests, call the Assistant and show records."""
