"""Reads and checks the folder that `--site` names."""
