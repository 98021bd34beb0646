"""What is worked out from stored mail. `stages.py` lists the stages and renews the stale ones."""
