"""Following mailboxes as they change, and writing marks and drafts into them when told to."""
