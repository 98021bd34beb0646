"""Places where mail is kept, one file a format. Tags and drafts are written here only."""
