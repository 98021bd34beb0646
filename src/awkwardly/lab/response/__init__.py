"""Response prediction from text alone, after Leavitt, "Neural Models for Email Response Prediction"."""
