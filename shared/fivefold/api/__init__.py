"""The public contract as types: what clients send, and what they get back."""
