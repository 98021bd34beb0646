"""What the models say of one account's stored messages: from the store if it is there, and else worked out."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache, partial
from typing import Any

from awkwardly.derive.account import Account, derivation
from awkwardly.derive.readings import Readings
from awkwardly.ranking.starter import Cues
from awkwardly.ranking.verdict import Priors
from awkwardly.records import PastAnswer, Suggestion, Suggestions, Verdict, as_json
from awkwardly.store import accounts, contents, derived
from awkwardly.store.derived import Judgement


class Judgements:
    """For one transaction, which may be a reading one. What had to be worked out waits in `fresh` for `save`."""

    def __init__(self, account: Account, wordings: str, readings: Readings | None = None) -> None:
        """`wordings` changes when the owner edits their reply set."""
        self.account, self._wordings, self._readings = account, wordings, readings or Readings()
        self.message = lru_cache(maxsize=4)(partial(contents.load, account.sql))
        self.fresh: dict[int, Judgement] = {}
        self._stored: dict[int, Judgement] = {}

    def cues(self, row: int) -> Cues:
        if self._known(row).cues is None:
            self.fresh[row] = Judgement(Cues.of(self._readings.of(self.account.sql, row)))
        return Cues(*self._known(row).cues)

    def verdict(self, row: int) -> Verdict:
        cues, judged = self.cues(row), self._known(row)
        if judged.verdict is None:
            known = judged.priors and Priors(*judged.priors)
            verdict, priors = self.account.triage(self.message(row), cues, row, known)
            judged = self.fresh[row] = judged._replace(priors=priors, verdict=as_json(verdict))
        return Verdict(**judged.verdict | {"reasons": tuple(judged.verdict["reasons"])})

    def suggestions(self, row: int) -> Suggestions:
        judged = self._known(row)
        if not self._has_suggestions(row):
            reading = self._readings.of(self.account.sql, row)
            plain = as_json(self.account.suggest(self.message(row), reading)) | {"wordings": self._wordings}
            judged = self.fresh[row] = judged._replace(cues=Cues.of(reading), suggestions=plain)
        return _suggestions_from(judged.suggestions)

    def read_ahead(self, threads: Iterable[Sequence[int]], *, for_suggestions: bool) -> None:
        """Begin the encoder's part for these threads, each of which will want suggestions for one message at most."""
        unread = [
            rows
            for rows in threads
            if self._known(rows[0]).cues is None
            or (for_suggestions and not any(map(self._has_suggestions, rows)))
        ]
        self._readings.expect(self.account.sql, [row for rows in unread for row in rows])

    def save(self) -> None:
        """In a later, writing transaction. If the account has changed since, only the lasting part is stored."""
        sql, then = self.account.sql, self.account.row
        now = accounts.named(sql, then.name)
        if now is None or now.derived_by != derivation():
            return
        for row, judged in self.fresh.items():
            if now == then:
                derived.save_judgement(sql, row, judged)
            elif derived.judgement(sql, row).cues is None:
                derived.save_judgement(sql, row, Judgement(judged.cues, judged.priors))

    def _has_suggestions(self, row: int) -> bool:
        plain = self._known(row).suggestions
        return plain is not None and plain["wordings"] == self._wordings

    def _known(self, row: int) -> Judgement:
        if row not in self._stored:
            # Before a first `learn` has finished, nothing says which version stored them.
            ours = self.account.row.derived_by == derivation()
            self._stored[row] = derived.judgement(self.account.sql, row) if ours else Judgement()
        return self.fresh.get(row) or self._stored[row]


def _suggestions_from(plain: dict[str, Any]) -> Suggestions:
    before = plain["answered_before"]
    return Suggestions(
        tuple(Suggestion(**each) for each in plain["suggestions"]),
        plain["silent_because"],
        PastAnswer(**before | {"date": datetime.fromisoformat(before["date"])}) if before else None,
    )
