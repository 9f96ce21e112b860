"""The fault harness: `python -m tests.faults --help`. docs/guarantees.md says what it checks."""
