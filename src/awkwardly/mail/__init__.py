"""From bytes to a Message, and from a reply to a draft."""
