"""From the changes that a source gives to stored messages."""
