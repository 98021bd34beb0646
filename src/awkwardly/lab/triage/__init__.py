"""Training the starter's triage model on many mailboxes."""
