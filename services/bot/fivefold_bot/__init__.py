"""The bot service: opponents that play through the public client like anyone else."""
