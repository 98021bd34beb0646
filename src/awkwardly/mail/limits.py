"""Bounds on one message, set above what real mail brings. Past one, it is refused."""

MESSAGE_BYTES = 150 * 2**20  # Exchange Online's largest
HEADER_BYTES = 2**20  # about 15,000 recipients with their names
MIME_DEPTH = 30
MIME_PARTS = 2000
HTML_DEPTH = 500
