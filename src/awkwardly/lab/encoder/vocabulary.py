"""Cutting a multilingual model's 250,000 word pieces down to those that the product's languages need."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tokenizers import Tokenizer
from torch import nn

from awkwardly.lab.encoder.starts import Trainee

_WORDS = 60_000  # of each language


def keep_common_pieces(trainee: Trainee, languages: Sequence[str], most: int) -> Trainee:
    """By the word frequencies of the `wordfreq` package, so that no training or test text has a say."""
    from wordfreq import get_frequency_dict

    uses: Counter[int] = Counter()
    for language in languages:
        for word, share in Counter(get_frequency_dict(language)).most_common(_WORDS):
            # Inside a sentence, at its start, and after a mark or in a script without spaces.
            for form, weight in ((word, 1.0), (word.capitalize(), 0.3), (f"({word}", 0.2)):
                for id in trainee.tokenizer.encode(form, add_special_tokens=False).ids:
                    uses[id] += weight * share  # type: ignore[assignment]
    described = json.loads(trainee.tokenizer.to_str())
    pieces = described["model"]["vocab"]
    special = range(max(*trainee.first_and_last_piece, described["model"]["unk_id"]) + 1)
    kept = {*special, *(id for id, (piece, _) in enumerate(pieces) if _is_basic(piece.lstrip("▁")))}
    common = [id for id, _ in uses.most_common() if id not in kept]
    ids = sorted({*kept, *common[: max(most - len(kept), 0)]})

    described["model"]["vocab"] = [pieces[id] for id in ids]
    described["added_tokens"], described["post_processor"] = [], None
    network = trainee.network
    network.vectors = nn.Embedding.from_pretrained(network.vectors.weight[ids])  # type: ignore[no-untyped-call]
    network.shape = replace(network.shape, pieces=len(ids))
    return trainee._replace(tokenizer=Tokenizer.from_str(json.dumps(described)))


def _is_basic(piece: str) -> bool:
    """What word lists lack: short numbers, punctuation, and the letters from which any rare word is spelled."""
    if len(piece) == 1:
        return piece < "\u0530" or "\u3040" <= piece < "\u3100" or not piece.isalpha()
    return len(piece) <= 2 and not any(map(str.isalpha, piece))
