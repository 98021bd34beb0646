"""Training and measuring the seq2seq suggester of Jung and Huang, "Awkwardly: A Response Suggester"."""
