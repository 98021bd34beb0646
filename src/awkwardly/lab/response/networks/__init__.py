"""The networks. Each maps padded codes [B, T, 2] (word, casing) to logits [B, classes]."""
