"""Up to three replies to a message that the encoder has read."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from awkwardly import traits
from awkwardly.encoder.reading import Reading
from awkwardly.mail.message import Message
from awkwardly.records import Suggestion, Suggestions
from awkwardly.replies.caution import safe_first
from awkwardly.replies.grave_news import to_grave_news
from awkwardly.replies.letters import Manner, manner_for
from awkwardly.replies.reply_set import ReplySet
from awkwardly.replies.selection import MOST, Thresholds
from awkwardly.replies.silence import NOTHING_FITS, OWN_WORDS, reason_for_silence
from awkwardly.replies.snippets import snippet_for
from awkwardly.replies.wording import Wording

if TYPE_CHECKING:
    from awkwardly.replies.voice import Voice

# All that someone without a part in it may say on a list, by act or by intent.
_TO_ANY_POST = frozenset({"praise", "congrats", "well_wishes", "ask_details"})
_TO_A_QUESTION = _TO_ANY_POST | {"will_check", "will_review", "will_fix", "thanks_catch"}
_TO_A_REPLY = _TO_ANY_POST | {"thanks_update", "thanks_sharing", "agree"}
_TO_NEWS = _TO_A_QUESTION | _TO_A_REPLY | {"thanks_telling", "sympathy"}


def suggest(
    message: Message,
    reading: Reading,
    reply_set: ReplySet,
    *,
    voice: Voice | None = None,
    own: bool = False,
    manner: Manner | None = None,
    bystander: bool = False,
    thresholds: Thresholds = Thresholds(),  # noqa: B008 (frozen)
) -> Suggestions:
    """`own` says that the owner wrote the message, and `bystander` that it is a list's mail in which they have no part.

    Without a `manner`, the message alone decides it.
    """
    manner = manner or manner_for(message.text, reading.language, formal=reading.formal)
    reply_set = reply_set.in_language(manner.language)
    if reason := reason_for_silence(message, reading, own, reply_set.is_worded, bystander):
        return Suggestions(silent_because=reason, language=manner.language)
    if traits.is_sensitive(reading):
        # The owner's voice is left out, since their everyday "Bummer!" is no answer to a death.
        replies, reason = to_grave_news(Wording(message, reading, reply_set, manner, None)), OWN_WORDS
    else:
        wording = Wording(message, reading, reply_set, manner, voice and voice.speaking(manner))
        if bystander:
            wording.unfitting.update(_not_for_bystander(message, reading, reply_set))
        if message.list_address:
            thresholds = replace(thresholds, least=thresholds.least_on_a_list)
        snippet = snippet_for(reading, voice.snippets) if voice else None
        replies, reason = _everyday(message, wording, snippet, thresholds), NOTHING_FITS
        if bystander:  # A second stock reply seldom fits there.
            replies = [each for each in replies if each in (replies[0], snippet)]
    distinct = {reply.text.rstrip(".!。！ ").lower(): reply for reply in reversed(replies)}.values()
    shown = tuple(reply for reply in dict.fromkeys(replies) if reply in distinct)[:MOST]
    return Suggestions(shown, None if shown else reason, language=manner.language)


def _not_for_bystander(message: Message, reading: Reading, reply_set: ReplySet) -> list[str]:
    if message.in_reply_to:  # What it asks is nearly always asked of the one whom it answers.
        allowed = _TO_A_REPLY
    else:
        allowed = _TO_A_QUESTION if reading.asks or traits.may_ask(message, reading) else _TO_NEWS
    return [each.name for each in reply_set if allowed.isdisjoint((each.act, each.name))]


def _everyday(
    message: Message, wording: Wording, snippet: Suggestion | None, thresholds: Thresholds
) -> list[Suggestion]:
    reading = wording.reading
    if traits.may_be_cold(message, reading):
        # It might be a new client after all, so a no is offered only where it is sure to fit.
        declines = (
            traits.is_cold(message, reading) and reading.sensible["not_interested"] >= thresholds.refusal
        )
        return [*filter(None, [snippet, wording.best("not_interested") if declines else None])]
    replies = (wording.choices() or wording.by_act(thresholds)) if reading.fits >= thresholds.fits else []
    if own := wording.by_example():
        replies = wording.beside(own, replies, thresholds)
    replies = safe_first(replies, wording, thresholds, trusted=own)
    if snippet:
        place = int(traits.has_stakes(reading))
        replies = [each for each in replies if each.act != "dont_know"]
        replies.insert(place, snippet)
    return replies
