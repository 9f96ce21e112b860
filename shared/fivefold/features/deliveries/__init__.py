"""Deliveries: the webhooks, and the messages that wait for them or for the mail server."""
