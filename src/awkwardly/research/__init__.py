"""Models trained in the lab, run without torch."""
