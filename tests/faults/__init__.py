"""The fault harness: `python -m tests.faults --help`. See docs/contributors/testing.md."""
