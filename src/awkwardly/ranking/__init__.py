"""Triage: how likely the owner is to answer or forward a message, and why."""
