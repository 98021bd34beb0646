"""The baseline: a one-layer LSTM encoder and decoder on one-hot words (Sutskever et al. 2014).

Shapes: B batch, S message tokens, T reply tokens, H hidden size, V vocabulary.
"""

from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence


class OneHotLstm(nn.Module):
    """A one-hot word times the input matrix is one row of it, so the matrix is kept as a table of rows."""

    def __init__(self, words: int, hidden: int) -> None:
        super().__init__()
        self.gates = nn.Embedding(words, 4 * hidden)
        nn.init.normal_(self.gates.weight, std=0.5)
        self.lstm = nn.LSTM(4 * hidden, hidden, batch_first=True)
        nn.init.eye_(self.lstm.get_parameter("weight_ih_l0")).requires_grad_(False)
        # With the forget gates open at first, a message's early words reach the decoder.
        nn.init.ones_(self.lstm.get_parameter("bias_ih_l0")[hidden : 2 * hidden])


class Baseline(nn.Module):
    def __init__(self, words: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.words_known = words
        self.encoder = OneHotLstm(words, hidden)
        self.decoder = OneHotLstm(words, hidden)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden, words)

    def forward(self, messages: Tensor, lengths: Tensor, replies: Tensor, speakers: Tensor) -> Tensor:
        """What `logits` needs to give the word after each of `replies` [B, T]. It knows no speakers."""
        gates = self.encoder.gates(messages)  # [B, S, 4H]
        _, state = self.encoder.lstm(pack_padded_sequence(gates, lengths, True, enforce_sorted=False))
        states, _ = self.decoder.lstm(self.decoder.gates(replies), state)  # [B, T, H]
        features: Tensor = self.dropout(states)
        return features

    def logits(self, features: Tensor) -> Tensor:
        logits: Tensor = self.output(features)  # [..., V]
        return logits
