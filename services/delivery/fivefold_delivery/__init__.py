"""The delivery service: webhooks and mail. It is the only one that waits for other hosts."""
