"""Invented mail of the last hours, some of it learned and some not."""

from datetime import UTC, datetime

from invented import DANA, IVO, START, Mail
from mailbox_tools import make_maildir

from awkwardly import Assistant

NOW = (datetime.now(UTC) - START).total_seconds() / 3600
WORK = "Sam Rivera <sam@work.example>"
MARKUP = '<img src="x"><b>bold</b>'

EARLIER = [Mail(f"Could you look at draft {day}?", f"Draft {day}", hours=NOW - 24 * day) for day in (5, 6, 7)]
BUDGET = Mail("Hi Sam,\n\nCould you send me the budget by tomorrow?\n\nDana", "Budget", hours=NOW - 1)
ROOM = Mail("Hi Sam,\n\nCould you book the large room for us?", "Room", IVO, hours=NOW - 2)
MARKED_UP = Mail(
    f"Could you send me the file {MARKUP} please?", MARKUP, '"<b>Mo</b>" <mo@example.net>', hours=NOW - 3
)
LEARNED = [*EARLIER, BUDGET, ROOM, MARKED_UP]

UNLEARNED = Mail("Hi Sam,\n\nCould you send me the floor plan?", "Floor plan", hours=NOW - 0.5)
AT_WORK = Mail(
    "Hi Sam,\n\nCould you send me the roster?",
    "Roster",
    to=WORK.replace("@", "+rota@"),
    hours=NOW - 4,
    headers={"Cc": IVO},
)
NEWSLETTER = Mail(
    "The spring issue is out.", "Spring", "news@shop.example", hours=NOW - 5, headers={"Precedence": "bulk"}
)
# Its style sheet tries to hide the bar, and its last element to cover it.
SCAM = Mail(
    "<style>html > div, section { display: none !important; opacity: 0 !important }</style>"
    "<p>Please buy five gift cards today and send me the codes. Keep this between us.</p>"
    '<div style="position: fixed; inset: 0; z-index: 2147483647; background: white"></div>',
    "Urgent favour",
    DANA.replace("example.org", "examp1e.org"),
    hours=NOW - 6,
    headers={"Content-Type": "text/html"},
)


def learn_into(home):
    """Returns the Maildir."""
    maildir = make_maildir(home.with_name("Maildir"), {f"cur/{each.id}:2,": each.raw for each in LEARNED})
    answers = [each.answer("Hi Dana,\n\nI have read it, and it is fine.\n\nSam") for each in EARLIER]
    make_maildir(maildir / ".Sent", {f"cur/{each.id}:2,": each.raw for each in answers})
    with Assistant(home) as assistant:
        assistant.learn(maildir)
    return maildir
