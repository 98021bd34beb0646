"""How well Awkwardly would have done on the owner's own history."""

from collections.abc import Callable

from awkwardly import pool
from awkwardly.errors import InputError
from awkwardly.evaluation.figures import figures, too_thin
from awkwardly.evaluation.past import Past, read_past, replay
from awkwardly.evaluation.records import Evaluation
from awkwardly.evaluation.suggesting import match
from awkwardly.home import Home

__all__ = ["Evaluation", "evaluate"]


@pool.allowed()
def evaluate(home: Home, progress: Callable[[int, int], None]) -> Evaluation:
    """The store is only read, and is free again before the models run."""
    with home.reading():
        accounts = home.in_view()
        if len(accounts) > 1:
            names = ", ".join(account.row.name for account in accounts)
            raise InputError(f"this home has several accounts ({names}); name the one to evaluate")
        past = read_past(accounts[0]) if accounts else Past(home.only or "")
    if reason := too_thin(past):
        return Evaluation(past.account, too_thin=reason)
    suggestions = match(past, home.reply_set)
    return figures(past, replay(accounts[0].ranker.starter, past, progress), suggestions)
