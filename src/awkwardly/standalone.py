"""For apps: the starter alone. No store is opened, and any number of threads may call at once."""

from typing import TYPE_CHECKING

from awkwardly.encoder.reading import read
from awkwardly.encoder.second_reading import reread
from awkwardly.mail.parse import to_message
from awkwardly.ranking.features import addressed, observe
from awkwardly.ranking.habits import no_habits
from awkwardly.ranking.personal import Personal
from awkwardly.ranking.starter import shipped_starter
from awkwardly.ranking.verdict import judge
from awkwardly.records import Suggestions, Verdict
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.suggest import suggest as select
from awkwardly.store.envelope import arriving

if TYPE_CHECKING:
    from awkwardly.assistant import AnyMessage


def triage(message: "AnyMessage") -> Verdict:
    """Whether a message, a text or the last of some chat turns needs an answer."""
    parsed, reader = addressed(to_message(message), ())
    head = arriving(parsed)
    seen = observe(parsed, head, no_habits(reader.addresses).features(head, None), reader)
    return judge(shipped_starter(), Personal(), seen, parsed, read(parsed), ())


def suggest(message: "AnyMessage") -> Suggestions:
    """Up to three replies to a message, a text or the last of some chat turns."""
    parsed = to_message(message)
    return select(parsed, reread(parsed, read(parsed)), load_reply_set())
