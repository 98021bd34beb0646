"""The store: messages, identities, reply links and what is derived from them. All SQL is here."""
