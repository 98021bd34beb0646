"""The form of a text classifier. Training and the torch-free runner both read it."""

from dataclasses import dataclass
from typing import Literal, get_args

from awkwardly.errors import InputError

Method = Literal["logistic", "forest", "tfidf", "lstm", "cnn", "han", "transformer"]


@dataclass(frozen=True, slots=True)
class Design:
    method: Method
    vocabulary: int = 10_000
    max_tokens: int = 300
    layout: bool = False  # line ends, line lengths and gaps are tokens too
    vector_size: int = 50  # unless a file of vectors decides it
    casing_size: int = 8

    hidden: tuple[int, ...] = (50, 50)  # of each LSTM layer, or of the word and the sentence GRU
    bidirectional: bool = False
    attention: int = 0  # the size of the context vector; with 0 the last state stands for the text
    dropout: float = 0.4  # on each recurrent layer's input, before the CNN's output, or in BERT's layers
    state_dropout: float = 0.4  # on the previous state

    widths: tuple[int, ...] = (3, 4, 5, 7, 10)
    filters: int = 100

    ngrams: int = 2
    l2: float = 1.0
    trees: int = 10
    split_features: int = 7

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise InputError(f"method is {self.method!r}: give one of {', '.join(get_args(Method))}")
        for name in self.__slots__:
            value = getattr(self, name)
            if name.endswith("dropout"):
                if not 0 <= value < 1:
                    raise InputError(f"{name} is {value}: give the share to drop, from 0 to below 1")
            elif name == "attention" and value == 0 and self.method not in ("han", "transformer"):
                continue
            elif not isinstance(value, str | bool):
                numbers = value if isinstance(value, tuple | list) else (value,)
                if not (numbers and all(0 < number < 2**31 for number in numbers)):
                    raise InputError(f"{name} is {value}: give a number above 0")
        if self.method == "han" and len(self.hidden) != 2:
            raise InputError(f"hidden is {self.hidden}: han needs two sizes, for words and for sentences")
