"""Whole drafts from the owner's own language model: what it is told, the request, and the checks on its words."""
