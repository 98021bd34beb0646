"""Training and experiments. The only package that imports torch (the extra `lab`)."""

import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
