"""Mail: its texts, and how one message gets to the mail server."""
