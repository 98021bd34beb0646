"""One account at work: its history, triage and voice together."""
