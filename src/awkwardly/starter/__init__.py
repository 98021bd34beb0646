"""Shipped weights, the reply set and their model cards."""

from pathlib import Path

FOLDER = Path(__file__).parent
