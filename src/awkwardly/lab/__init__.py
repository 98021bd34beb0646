"""Training and experiments. The only package that imports torch (the extra `lab`)."""
