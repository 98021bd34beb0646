"""Suggestions: the reply set, the owner's voice, and the choice of three."""
