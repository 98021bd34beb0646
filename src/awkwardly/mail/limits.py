"""Bounds on one message, set above what real mail brings."""

# Past one of these, a message is refused.
MESSAGE_BYTES = 150 * 2**20  # Exchange Online's largest
HEADER_BYTES = 2**20  # about 15,000 recipients with their names
MIME_DEPTH = 30
MIME_PARTS = 2000
HTML_DEPTH = 1000
HTML_ATTRIBUTES = 1000  # of one tag

# Past one of these, the rest is left unread.
TEXT_BYTES = 8 * 2**20
HTML_TAGS = 20_000
OPAQUE_SIGNATURES = 3  # each is decoded whole
LABELLED_LINES = 5000  # all later lines are treated as part of the last one
CALENDAR_BYTES = 2**20
CALENDAR_COMPONENTS = 500  # events, alarms and the parts of time zones
CALENDAR_OBSERVANCES = 10  # of one time zone; the last ones count
