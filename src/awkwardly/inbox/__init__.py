"""The lists that the owner sees, and drafts for their rows."""
