"""Where the usual words for an intent would jar, the text of letters.toml that suits the occasion."""

from awkwardly import traits
from awkwardly.encoder.reading import Reading

_WORTH_CHECKING = 0.6  # the chance that putting the answer off makes sense


def phrases_for(reading: Reading) -> dict[str, str]:
    """The keys of those texts, by intent."""
    if traits.is_emergency(reading):
        return {"will_do": "do_at_once", "will_check": "look_at_once", "will_look_into": "look_at_once"}
    phrases = {"will_do": "of_course", "thanks_update": "bad_news"} if traits.is_no_joke(reading) else {}
    # "Do you eat fish?" may not be answered for the owner, but neither is there anything to check.
    if reading.sensible["will_check"] < _WORTH_CHECKING:
        phrases["will_check"] = "get_back"
    return phrases
