"""Keeping `watch` running from login on, through the system's own service manager."""
