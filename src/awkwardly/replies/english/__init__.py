"""English grammar: the details that a reply can take from a message in English."""
